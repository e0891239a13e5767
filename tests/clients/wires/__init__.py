"""The providers' formats, one a module.

A wire has `PATH`, which is part of its requests' address; `user_texts(body)`, oldest first; and
`reply(request, name, text, calls)`, which gives either the text or the calls, under ids made from `name`.
"""

from tests.clients.wires import chat, gemini, messages, responses

WIRES = (messages, responses, gemini, chat)


def wire_for(path):
    if "count" in path.lower():
        return None
    for wire in WIRES:
        if wire.PATH in path.lower():
            return wire
