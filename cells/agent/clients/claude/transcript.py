"""What the end of a Claude Code transcript tells of a running agent."""

import os
import time
from collections.abc import Iterator
from typing import Any

from cells.agent.calls import call_words
from cells.agent.clients.reach import Progress
from cells.agent.clients.shared.transcripts import Row, as_object, count_in, latest_rows, objects_in, time_of
from cells.home.disk import Stamp, stamp

LINES_READ = 120
COUNTED_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def path_of(transcript: str, subagent: str) -> str:
    if not subagent:
        return transcript
    name = os.path.basename(f"agent-{subagent}.jsonl")
    return os.path.join(transcript.removesuffix(".jsonl"), "subagents", name)


def read_progress(path: str) -> Progress:
    progress, ended, running = Progress(), set(), []
    is_in_latest_reply, is_compacted = True, False
    for row in _rows(path):
        message = as_object(row.get("message"))
        blocks = objects_in(message.get("content"))
        if row.get("subtype") == "compact_boundary":
            is_compacted = True
        if row.get("type") == "user":
            results = {block.get("tool_use_id") for block in blocks if block.get("type") == "tool_result"}
            ended |= results
            is_in_latest_reply = is_in_latest_reply and bool(results or row.get("isMeta"))
        if row.get("type") != "assistant" or message.get("model") == "<synthetic>":
            continue
        if not progress.model:
            tokens = 0 if is_compacted else _tokens(message)
            progress = progress._replace(model=str(message.get("model") or ""), tokens=tokens)
        if is_in_latest_reply:
            calls = [block for block in blocks if block.get("type") == "tool_use"]
            running += [(call, time_of(row)) for call in reversed(calls) if call.get("id") not in ended]
        words = "\n".join(str(block.get("text")) for block in blocks if block.get("type") == "text")
        if words.strip():
            progress = progress._replace(message=words)
            break
    if running:
        call, since = running[-1]  # calls that do not run together run in order
        progress = progress._replace(
            tool=call_words(str(call.get("name")), call.get("input")), tool_since=since
        )
    return progress


class CallWatch:
    """Tells when the transcript has the end of the call that a dialog asks about. The dialog has no call id."""

    def __init__(self, transcript: str, subagent: str, tool: str, arguments: Any):
        self._path = path_of(transcript, subagent)
        self._call = (tool, arguments)
        self._asked_at = time.time()
        self._seen: Stamp = None

    def has_ended(self) -> bool:
        now = stamp(self._path)
        if now == self._seen:
            return False
        self._seen = now
        ended = set()
        for row in _rows(self._path):
            for block in objects_in(as_object(row.get("message")).get("content")):
                # A result from before the dialog is that of an earlier call with the same arguments.
                if block.get("type") == "tool_result" and time_of(row) > self._asked_at:
                    ended.add(block.get("tool_use_id"))
                elif (block.get("name"), block.get("input")) == self._call:
                    return block.get("id") in ended
        return False


def _rows(path: str) -> Iterator[Row]:
    return latest_rows(path, (b'"message"', b'"compact_boundary"'), LINES_READ)


def _tokens(message: Row) -> int:
    usage = as_object(message.get("usage"))
    return sum(count_in(usage.get(name)) for name in COUNTED_TOKENS)
