"""OpenAI's Chat Completions API."""

import json

from tests.clients.wires.common import INPUT_TOKENS, OUTPUT_TOKENS, texts_of_user
from tests.support.loopback import event_stream

PATH = "/chat/completions"


def user_texts(body):
    return texts_of_user(body["messages"])


def reply(request, name, text, calls):
    message = {"role": "assistant", "content": text}
    reason = "stop"
    if calls:
        message["tool_calls"] = [_call(name, index, call) for index, call in enumerate(calls)]
        reason = "tool_calls"
    head = {"id": f"chatcmpl-{name}", "created": 1, "model": request.body.get("model")}
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    if not request.body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    head["object"] = "chat.completion.chunk"
    stream = event_stream(
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    )
    return stream._replace(body=stream.body + b"data: [DONE]\n\n")


def _call(name, index, call):
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    return {"index": index, "id": f"{name}_{index}", "type": "function", "function": function}
