"""Anthropic's Messages API."""

import json

from tests.clients.wires.common import INPUT_TOKENS, OUTPUT_TOKENS, texts_of_user, typed_events

PATH = "/messages"


def user_texts(body):
    return texts_of_user(body["messages"])


def reply(request, name, text, calls):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    events = [{"type": "message_start", "message": {**message, "model": request.body["model"]}}]
    if not calls:
        events += _block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": text})
    for index, call in enumerate(calls):
        start = {"type": "tool_use", "id": f"toolu_{name}_{index}", "name": call.name, "input": {}}
        events += _block(
            index, start, {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        )
    ending = {"stop_reason": "tool_use" if calls else "end_turn"}
    return typed_events(
        *events, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}
    )


def _block(index, start, delta):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]
