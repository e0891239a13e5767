# Written by celldeck connect, which also replaces and removes this file.
"""Passes Hermes's events to celldeck, adds its replies to what the model reads, and carries out orders.

This runs in Hermes's own Python, and imports nothing of celldeck's. When celldeck is missing or slow, Hermes
goes on without it.
"""

import json
import os
import subprocess
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

SETTINGS = {}  # type: dict[str, Any]

ANSWER_SECONDS = 10
REST_SECONDS = 60  # after celldeck was too slow, it is left alone for this long
LOOK_EVERY = 0.05
DIALOG_KINDS = ("approval", "clarify", "sudo", "secret")
DIALOG_MEMBERS = ("command", "description", "question", "choices")
SUMMARY_OPENING = "[CONTEXT COMPACTION"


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


class Link:
    """The way to celldeck, and the child process that brings its orders."""

    def __init__(self, carry_out: Callable[[dict[str, Any]], str]):
        self._carry_out = carry_out
        self._listener: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._rests_until = 0.0

    def ask(self, event: dict[str, Any]) -> dict[str, Any]:
        """celldeck's reply to one event, or {}."""
        if time.monotonic() < self._rests_until:
            return {}
        command = [*SETTINGS["relay"], str(os.getpid()), *SETTINGS["hook"]]
        with suppress(Exception):
            sender = {"cwd": os.getcwd(), "pid": os.getpid(), "listener": self._listening()}
            data = json.dumps(sender | event, default=str).encode()
            try:
                printed = subprocess.run(
                    command, input=data, capture_output=True, timeout=ANSWER_SECONDS
                ).stdout
            except subprocess.TimeoutExpired as slow:
                self._rests_until = time.monotonic() + REST_SECONDS
                printed = slow.stdout or b""
            return dict(json.loads(printed))
        return {}

    def _listening(self) -> int:
        with self._starting:
            if self._listener is None or (self._listener.poll() or 0) < 0:  # or it was killed
                pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
                self._listener = subprocess.Popen(
                    SETTINGS["listener"], stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
                )
                threading.Thread(target=self._take_orders, args=[self._listener], daemon=True).start()
            return self._listener.pid

    def _take_orders(self, listener: Any) -> None:
        """Each is answered with one line: empty, or why it failed."""
        for line in listener.stdout:
            try:
                outcome = self._carry_out(json.loads(line))
            except Exception as error:  # noqa: BLE001
                outcome = f"this version of Hermes does not allow it: {error!r}"
            with suppress(OSError):
                listener.stdin.write(f"{outcome}\n".encode(errors="replace"))
                listener.stdin.flush()


class Plugin:
    """Its hooks are the methods that have their names.

    Hermes has no hook that answers a dialog or stops a turn, and none when a turn ends in an error. For those,
    `_terminal` is its interactive program, which is looked at while a turn runs.
    """

    def __init__(self, host: Any):
        self._host = host
        self._link = Link(self._carry_out)
        self._conversations: dict[str, Conversation] = {}
        self._running_calls: set[tuple[str, str, str]] = set()
        self._dialogs: dict[str, tuple[str, Any]] = {}  # those that are listed, by id: the kind and its state
        self._looking = threading.Lock()

    def pre_llm_call(self, session_id: str, turn_id: str, user_message: Any, **more: Any) -> Any:
        if threading.current_thread().name == "bg-review":
            return None  # Hermes reviews a turn under that session's id, in a copy that is thrown away
        conversation = self._conversations.setdefault(session_id, Conversation(session_id, session_id))
        conversation.turn, conversation.ending = turn_id, {}
        self._notice_compaction(conversation, more.get("conversation_history", []))
        self._send_and_keep(conversation, "prompt", prompt=user_message)
        if self._is_in_terminal(session_id):
            threading.Thread(target=self._watch, args=[conversation, turn_id], daemon=True).start()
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
            }
            with suppress(AttributeError):
                conversation.reply["context_size"] = self._terminal.agent.context_compressor.context_length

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
        bound = self._send(conversation, "call", **named).get("arguments", args)
        self._running_calls.add(call)
        try:
            result = next_call(bound)
        finally:
            self._running_calls.discard(call)
        context = self._send(conversation, "result", result=result, **named, **conversation.reply).get(
            "context"
        )
        conversation.unsaid.append(context or "")
        with suppress(TypeError, ValueError):
            members = json.loads(result) | {}
            if text := conversation.take_unsaid():
                return json.dumps(members | {"celldeck": text}, ensure_ascii=False)
        return result

    @property
    def _terminal(self) -> Any:
        return getattr(getattr(self._host, "_manager", None), "_cli_ref", None)

    def _is_in_terminal(self, session: str) -> bool:
        return getattr(self._terminal, "session_id", None) == session

    def _in_turn(self, event: dict[str, Any]) -> Conversation | None:
        """Found by its turn, because a compaction can give a session another id in the middle of one."""
        for conversation in list(self._conversations.values()):
            if conversation.turn and conversation.turn == event.get("turn_id"):
                return conversation
        return None

    def _send(self, conversation: Conversation, name: str, **members: Any) -> dict[str, Any]:
        sender = {"session_id": conversation.root, "headless": not self._is_in_terminal(conversation.root)}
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
        with suppress(Exception):
            while conversation.turn == turn:
                self._look_at_dialogs(conversation)
                if not self._terminal._agent_running and conversation.turn == turn:
                    self._end_turn(conversation, interrupted=self._terminal._last_turn_interrupted)
                time.sleep(LOOK_EVERY)

    def _look_at_dialogs(self, conversation: Conversation) -> None:
        with self._looking:
            for dialog, (kind, state) in list(self._dialogs.items()):
                if self._showing(kind) is not state:
                    del self._dialogs[dialog]
                    self._send(conversation, "dialog closed", dialog=dialog)
            for kind in DIALOG_KINDS:
                state = self._showing(kind)
                if state and not any(state is listed for _, listed in self._dialogs.values()):
                    dialog = uuid.uuid4().hex
                    self._dialogs[dialog] = (kind, state)
                    shown = {name: state.get(name) for name in DIALOG_MEMBERS}
                    self._send(conversation, "dialog", dialog=dialog, kind=kind, **shown)

    def _showing(self, kind: str) -> Any:
        return getattr(self._terminal, f"_{kind}_state", None)

    def _carry_out(self, order: dict[str, Any]) -> str:
        """Gives the reason if it cannot be done."""
        if not self._is_in_terminal(order["session"]):
            return "no terminal of Hermes shows that session"
        if order["name"] == "settle":
            return self._settle(order)
        if order["name"] == "stop":
            self._terminal._clear_active_overlays_for_interrupt()
            self._terminal.agent.interrupt()
            return ""
        # A message interrupts a turn, and Hermes is busy for a moment after we hear that one has ended.
        for _ in range(40):
            if not self._terminal._agent_running:
                self._host.inject_message(SETTINGS["wake_phrase"])
                return ""
            time.sleep(LOOK_EVERY)
        return "it is busy"

    def _settle(self, order: dict[str, Any]) -> str:
        """Does what Enter does in the dialog."""
        with self._looking:
            kind, state = self._dialogs.get(order["dialog"], ("", None))
            if state is None or self._showing(kind) is not state:
                return "Hermes no longer shows that dialog"
            del self._dialogs[order["dialog"]]
            self._conversations[order["session"]].unsaid.append(order.get("context", ""))
            setattr(self._terminal, f"_{kind}_state", None)
            self._terminal._clarify_freetext = False
            state["response_queue"].put(order["choice"])
            return ""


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


def register(host: Any) -> None:
    """Hermes logs an error in a hook or a middleware, and goes on."""
    if not os.path.exists(SETTINGS["hook"][0]):
        return
    plugin = Plugin(host)
    for name in HOOKS:
        host.register_hook(name, getattr(plugin, name))
    host.register_middleware("tool_execution", plugin.tool_execution)
