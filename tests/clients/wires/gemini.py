"""Google's Gemini API."""

from tests.clients.wires.common import INPUT_TOKENS, OUTPUT_TOKENS, texts_of_user
from tests.support.loopback import event_stream

PATH = "generatecontent"


def user_texts(body):
    return texts_of_user(body["contents"], "parts")


def reply(request, name, text, calls):
    parts = [{"functionCall": {"name": call.name, "args": call.arguments}} for call in calls]
    candidate = {"content": {"role": "model", "parts": parts or [{"text": text}]}, "finishReason": "STOP"}
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    body = {"candidates": [candidate], "usageMetadata": usage}
    if ":stream" in request.path:
        return event_stream(body)
    return body
