from tests.support.loopback import event_stream

INPUT_TOKENS = 12_000
OUTPUT_TOKENS = 50


def typed_events(*events):
    return event_stream(*((event["type"], event) for event in events))


def texts_of_user(messages, member="content"):
    """What stands as text in the user's messages. Tools' results are left out."""
    texts = []
    for message in messages:
        if message.get("role") != "user":
            continue
        content = message.get(member) or []
        if isinstance(content, str):
            texts.append(content)
        else:
            texts.extend(part["text"] for part in content if "text" in part)
    return texts
