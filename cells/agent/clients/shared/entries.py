"""Reading the members of an MCP server's entry, which most clients write alike."""

from cells.fleet import Definition, Entry, with_references
from cells.home import BadInput

HTTP_URL_MEMBERS = ("type", "command", "args", "env", "cwd", "url", "httpUrl", "headers")


def text_of(entry: Entry, member: str) -> str:
    return _text(entry.get(member, ""), member)


def words_of(entry: Entry, member: str) -> tuple[str, ...]:
    words = entry.get(member, [])
    if not isinstance(words, list):
        raise BadInput(f"{member} must be a list")
    return tuple(_text(word, member) for word in words)


def table_of(entry: Entry, member: str) -> dict[str, str]:
    table = entry.get(member, {})
    if not isinstance(table, dict):
        raise BadInput(f"{member} must hold names and their values")
    return {str(name): _text(value, f"{member}.{name}") for name, value in table.items()}


def command_of(entry: Entry) -> tuple[str, ...]:
    """From `command` and `args`. Empty for a server that has an address."""
    program = text_of(entry, "command")
    if not program:
        return ()
    return (program, *words_of(entry, "args"))


def usual_definition(entry: Entry, *, sse: bool) -> Definition:
    """From `command`, `args`, `env`, `url` and `headers`, with their texts as they are written."""
    return Definition(
        command=command_of(entry),
        variables=table_of(entry, "env"),
        url=text_of(entry, "url"),
        headers=table_of(entry, "headers"),
        sse=sse,
    )


def definition_with_http_url(entries: list[Entry]) -> Definition:
    """For the form that Gemini CLI, Qwen Code and Copilot CLI share."""
    entry = entries[0]
    written = Definition(
        command=command_of(entry),
        variables=table_of(entry, "env"),
        folder=text_of(entry, "cwd"),
        url=text_of(entry, "httpUrl") or text_of(entry, "url"),
        headers=table_of(entry, "headers"),
        sse=entry.get("type") == "sse" and "httpUrl" not in entry,
    )
    return written.rewritten(with_references)


def _text(value: object, member: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float):
        raise BadInput(f"{member} must hold text")
    return str(value)
