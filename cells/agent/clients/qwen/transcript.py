"""What the end of a Qwen Code transcript tells of a running agent."""

from pathlib import Path

from cells.agent.calls import call_words
from cells.agent.clients.reach import Progress
from cells.agent.clients.shared.transcripts import Row, as_object, count_in, latest_rows, objects_in, time_of

LINES_READ = 80


def path_of(transcript: str, subagent: str) -> str:
    """A transcript is at PROJECT/chats/SESSION.jsonl."""
    if not subagent:
        return transcript
    path = Path(transcript)
    return str(path.parent.parent / "subagents" / path.stem / Path(f"agent-{subagent}.jsonl").name)


def read_progress(path: str) -> Progress:
    progress, is_latest = Progress(), True
    for row in latest_rows(path, (b'"message"', b'"chat_compression"'), LINES_READ):
        progress = progress._replace(
            model=progress.model or str(row.get("model") or ""), tokens=progress.tokens or _tokens(row)
        )
        calls = calls_in(row)
        if calls and is_latest:  # a round's results are written together, after all of its calls have ended
            words = call_words(str(calls[0].get("name")), calls[0].get("args"))
            progress = progress._replace(tool=words, tool_since=time_of(row))
        is_latest = False
        if row.get("type") == "assistant" and words_in(row).strip():
            return progress._replace(message=words_in(row))
    return progress


def parts_in(row: Row) -> list[Row]:
    return objects_in(as_object(row.get("message")).get("parts"))


def calls_in(row: Row) -> list[Row]:
    return objects_in([part.get("functionCall") for part in parts_in(row)])


def words_in(row: Row) -> str:
    return "\n".join(
        str(part["text"]) for part in parts_in(row) if "text" in part and not part.get("thought")
    )


def _tokens(row: Row) -> int:
    after_compaction = as_object(as_object(row.get("systemPayload")).get("info")).get("newTokenCount")
    tokens = after_compaction or as_object(row.get("usageMetadata")).get("totalTokenCount")
    return count_in(tokens)
