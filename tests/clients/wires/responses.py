"""OpenAI's Responses API."""

import json

from tests.clients.wires.common import INPUT_TOKENS, OUTPUT_TOKENS, texts_of_user, typed_events

PATH = "/responses"


def user_texts(body):
    """A subagent's task comes as a message from its parent."""
    tasks = [
        item for item in body["input"] if item.get("type") == "agent_message" and item["author"] == "/root"
    ]
    return [*texts_of_user(body["input"]), *map(json.dumps, tasks)]


def reply(request, name, text, calls):
    items = [_call(f"{name}_{index}", call) for index, call in enumerate(calls)]
    if not calls:
        content = [{"type": "output_text", "text": text}]
        items = [{"type": "message", "role": "assistant", "id": f"m_{name}", "content": content}]
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return typed_events(
        {"type": "response.created", "response": {"id": f"r_{name}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"r_{name}", "usage": usage}},
    )


def _call(call_id, call):
    item = {"call_id": call_id, "name": call.name}
    if call.namespace:
        item["namespace"] = call.namespace
    if isinstance(call.arguments, str):
        return {**item, "type": "custom_tool_call", "input": call.arguments}
    return {**item, "type": "function_call", "arguments": json.dumps(call.arguments)}
