"""A scripted model, in the three providers' dialects."""

import json
from typing import Any, NamedTuple

from tests.support.loopback import Reply, event_stream


class Step(NamedTuple):
    """Call `tool` ("shell", or one of ours), or with none say "Done.". `first` runs before the reply."""

    tool: str = ""
    arguments: Any = None
    first: Any = None


def shell(command, first=None):
    return Step("shell", command, first)


class ScriptedModel:
    """`requests[n]` is the text of the request that step n answered."""

    def __init__(self):
        self.steps = []
        self.requests = []
        self.down = False

    def __call__(self, request):
        if request.method != "POST" or "count" in request.path.lower():
            return {"input_tokens": 1, "totalTokens": 1}
        if self.down:
            return Reply({"type": "error", "error": {"type": "api_error", "message": "down"}}, 500)
        step, number = Step(), len(self.requests)
        if request.body.get("tools") and "summary of the conversation" not in json.dumps(
            request.body.get("messages", [])[-2:]
        ):
            self.requests.append(json.dumps(request.body, ensure_ascii=False))
            step = self.steps[number] if number < len(self.steps) else step
        if step.first:
            step.first()
        dialect = (
            _messages
            if "/messages" in request.path
            else _responses
            if "/responses" in request.path
            else _gemini
        )
        return dialect(step, f"call_{number}")


def _typed(*events):
    return event_stream(*((event["type"], event) for event in events))


def _messages(step, call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if step.tool:
        name, arguments = f"mcp__celldeck__{step.tool}", step.arguments
        if step.tool == "shell":
            name, arguments = "Bash", {"command": step.arguments}
        block = {"type": "tool_use", "id": f"toolu_{call}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {
        "id": f"msg_{call}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    return _typed(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if step.tool else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    )


def _responses(step, call):
    item = {
        "type": "message",
        "role": "assistant",
        "id": f"m_{call}",
        "content": [{"type": "output_text", "text": "Done."}],
    }
    if step.tool == "shell":
        item = {
            "type": "function_call",
            "call_id": call,
            "name": "exec_command",
            "arguments": json.dumps({"cmd": step.arguments}),
        }
    elif step.tool:
        item = {"type": "function_call", "call_id": call, "name": step.tool, "namespace": "mcp__celldeck"}
        item["arguments"] = json.dumps(step.arguments)
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return _typed(
        {"type": "response.created", "response": {"id": f"r_{call}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r_{call}", "usage": usage}},
    )


def _gemini(step, call):
    part = {"text": "Done."}
    if step.tool == "shell":
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": step.arguments}}}
    elif step.tool:
        part = {"functionCall": {"name": f"mcp_celldeck_{step.tool}", "args": step.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return event_stream(
        {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10, "totalTokenCount": 15}}
    )
