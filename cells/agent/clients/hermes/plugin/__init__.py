# Written by celldeck connect, which also replaces and removes this file.
"""Passes Hermes's events to celldeck, adds its replies to what the model reads, and carries out orders.

This package runs in Hermes's own Python, and imports nothing of celldeck's.
"""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .link import SETTINGS, Link, is_installed
from .terminal import Terminal

SUMMARY_OPENING = "[CONTEXT COMPACTION"
OUR_TOOLS = "mcp__celldeck__"
QUICK_SECONDS = 0.25  # a call that ends sooner is reported only by its result
HOOKS = (
    "pre_llm_call",
    "pre_api_request",
    "post_api_request",
    "api_request_error",
    "post_llm_call",
    "on_session_end",
    "on_session_finalize",
    "subagent_start",
    "subagent_stop",
)


@dataclass
class Conversation:
    """A session, or a subagent of the session `root`."""

    id: str
    root: str
    is_started: bool = False
    turn: str = ""  # the one that is running
    summary: str | None = None  # of its latest compaction
    reply: dict[str, Any] = field(default_factory=dict)  # what is known of the model's latest
    ending: dict[str, Any] = field(default_factory=dict)  # how the turn has ended, if it ends now
    unsaid: list[str] = field(default_factory=list)

    def take_unsaid(self) -> str:
        texts, self.unsaid = self.unsaid, []
        return "\n\n".join(filter(None, texts))


class Plugin:
    """Its hooks are the methods that have their names."""

    def __init__(self, host: Any):
        self._terminal = Terminal(host)
        self._link = Link(self._carry_out)
        self._conversations: dict[str, Conversation] = {}
        self._running_calls: set[tuple[str, str, str]] = set()

    def pre_llm_call(self, session_id: str, turn_id: str, user_message: Any, **more: Any) -> Any:
        # Hermes reviews a turn in a copy of the agent, which has the session's id and is thrown away.
        is_review = threading.current_thread().name == "bg-review"
        if is_review or self._terminal.runs_another_turn(session_id, turn_id):
            return None
        conversation = self._conversations.setdefault(session_id, Conversation(session_id, session_id))
        conversation.turn, conversation.ending = turn_id, {}
        self._notice_compaction(conversation, more.get("conversation_history", []))
        self._send_and_keep(conversation, "prompt", prompt=user_message)
        if self._terminal.shows(session_id):
            self._watch(conversation, turn_id)
        return {"context": conversation.take_unsaid()}

    def pre_api_request(self, **event: Any) -> None:
        if conversation := self._in_turn(event):
            self._notice_compaction(conversation, event.get("conversation_history", []))

    def post_api_request(self, **event: Any) -> None:
        if conversation := self._in_turn(event):
            conversation.ending = {}
            conversation.reply = {
                "model": event.get("model"),
                "tokens": (event.get("usage") or {}).get("total_tokens"),
                "round_size": event.get("assistant_tool_call_count"),
                "context_size": self._terminal.context_size(),
            }

    def api_request_error(self, **event: Any) -> None:
        if conversation := self._in_turn(event):
            conversation.ending = {"error": event["error"]["message"]}
            self._send(conversation, "error", **conversation.ending)

    def post_llm_call(self, **event: Any) -> None:
        if conversation := self._in_turn(event):
            conversation.ending["message"] = event.get("assistant_response")

    def on_session_end(self, **event: Any) -> None:
        """Despite its name, this is the end of a turn."""
        if conversation := self._in_turn(event):
            self._end_turn(conversation, interrupted=event.get("interrupted"))

    def on_session_finalize(self, session_id: str, **more: Any) -> None:
        if conversation := self._conversations.pop(session_id, None):
            conversation.turn = ""
            self._send(conversation, "end")

    def subagent_start(self, parent_session_id: str, child_session_id: str, **more: Any) -> None:
        if parent := self._conversations.get(parent_session_id):
            self._conversations[child_session_id] = Conversation(
                child_session_id, parent.root, is_started=True
            )

    def subagent_stop(self, child_session_id: str, **more: Any) -> None:
        child = self._conversations.pop(child_session_id, None)
        if child and child.turn:
            self._end_turn(child)

    def tool_execution(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **event: Any) -> Any:
        """A middleware, through which one call can pass twice."""
        conversation = self._in_turn(event)
        call = (event.get("session_id", ""), event.get("tool_call_id", ""), tool_name)
        if not conversation or call in self._running_calls:
            return next_call(args)
        named = {
            "tool_name": tool_name,
            "tool_input": args,
            "call": call[1],
            "round": event.get("api_request_id"),
        }
        report = partial(self._send, conversation, "call", **named)
        timer = threading.Timer(QUICK_SECONDS, report)
        if tool_name.startswith(OUR_TOOLS):
            args = report().get("arguments", args)
            timer.cancel()
        timer.start()
        self._running_calls.add(call)
        try:
            result = next_call(args)
        finally:
            self._running_calls.discard(call)
            timer.cancel()
            timer.join()
        self._send_and_keep(conversation, "result", result=result, **named, **conversation.reply)
        with suppress(TypeError, ValueError):
            members = json.loads(result) | {}  # only an object can carry our text
            if text := conversation.take_unsaid():
                return json.dumps(members | {"celldeck": text}, ensure_ascii=False)
        return result

    def _in_turn(self, event: dict[str, Any]) -> Conversation | None:
        """Found by its turn, because a compaction can give a session another id in the middle of one."""
        for conversation in list(self._conversations.values()):
            if conversation.turn and conversation.turn == event.get("turn_id"):
                return conversation
        return None

    def _send(self, conversation: Conversation, name: str, **members: Any) -> dict[str, Any]:
        sender = {"session_id": conversation.root, "headless": not self._terminal.shows(conversation.root)}
        if not conversation.is_started:
            conversation.is_started = True
            self._link.ask({"hook_event_name": "start", **sender})
        if conversation.id != conversation.root:
            sender["agent_id"] = conversation.id
        return self._link.ask({"hook_event_name": name, **sender, **members})

    def _send_and_keep(self, conversation: Conversation, name: str, **members: Any) -> None:
        context = self._send(conversation, name, **members).get("context", "")
        conversation.unsaid.append(context)

    def _notice_compaction(self, conversation: Conversation, history: list[dict[str, Any]]) -> None:
        """No hook tells of one, but it leaves a summary in the history."""
        texts = [message.get("content") for message in history if message.get("role") != "tool"]
        summary = "".join(text for text in texts if isinstance(text, str) and SUMMARY_OPENING in text)
        if summary and conversation.summary not in (None, summary):
            self._send_and_keep(conversation, "compacted")
        conversation.summary = summary

    def _end_turn(self, conversation: Conversation, **members: Any) -> None:
        conversation.turn = ""
        self._send(conversation, "idle", **conversation.reply, **conversation.ending, **members)

    def _watch(self, conversation: Conversation, turn: str) -> None:
        def is_open() -> bool:
            return conversation.turn == turn

        send, end = partial(self._send, conversation), partial(self._end_turn, conversation)
        threading.Thread(target=self._terminal.watch, args=[is_open, send, end], daemon=True).start()

    def _carry_out(self, order: dict[str, Any]) -> str:
        """Gives the reason if it cannot be done."""
        if not self._terminal.shows(order["session"]):
            return "no terminal of Hermes shows that session"
        if order["name"] == "wake":
            return self._terminal.wake(SETTINGS["wake_phrase"])
        if order["name"] == "stop":
            return self._terminal.stop()
        keep_words = partial(self._conversations[order["session"]].unsaid.append, order.get("context", ""))
        return self._terminal.settle(order["dialog"], order["choice"], keep_words)


def register(host: Any) -> None:
    """Hermes logs an error in a hook or a middleware, and goes on."""
    if not is_installed():
        return
    plugin = Plugin(host)
    for name in HOOKS:
        host.register_hook(name, getattr(plugin, name))
    host.register_middleware("tool_execution", plugin.tool_execution)
