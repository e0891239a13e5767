"""The one place that knows what happens at each moment of an agent's life, and what the model is told."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cells.agent.activity import Activity
from cells.agent.calls import with_files
from cells.agent.cells import Cells
from cells.governor import Event, Prompt, ProviderError, Round, State, ToolResult
from cells.governor.step import TRIPPED
from cells.home import Disabled, Home, Refusal
from cells.home.masking import excerpt
from cells.home.sessions import ENDED, IDLE, NEEDS_YOU, WORKING, SessionRecord, Sessions
from cells.home.text import digest
from cells.home.timeline import COMPACTION, STARTED, TRIP
from cells.questions import Board

if TYPE_CHECKING:
    from cells.agent.briefing import Briefing

UNCAPPED = 1 << 30
TITLE_CHARS, PROMPT_CHARS = 60, 1000

# Gives a piece of text of at most so many bytes.
Part = Callable[[int], str]


class Session:
    """Tell it what happens. Each method gives the text to add to the model's context, or "".

    A cell that fails costs only its own text: the fault is logged for `doctor` and the console.

    `agent` names a subagent of the session `id`. `cap` bounds one text, in bytes. `emit` is called with each
    text before it is returned, and answers count as delivered only if it does not raise. `unfed` are the
    governor's signals that this agent cannot report. The other arguments are for hooks: `identify` says
    where the agent runs, and without `hands_over` no answer is delivered.
    """

    def __init__(
        self,
        id: str,
        home: Home | None = None,
        *,
        folder: str | os.PathLike[str] = ".",
        client: str = "python",
        agent: str = "",
        cap: int = UNCAPPED,
        emit: Callable[[str], object] = lambda text: None,
        unfed: tuple[str, ...] = (),
        cells: Cells | None = None,
        identify: Callable[[], dict[str, Any]] | None = None,
        hands_over: bool = True,
    ):
        if not id.strip() or len(id) > 200:
            raise Refusal("a session needs an id of 1 to 200 characters")
        self.id, self.home, self.agent = id.strip(), home or Home.find(), agent
        self.record = SessionRecord(self.id)
        self.activity = Activity(self.home, self.id, agent)
        self._folder, self._client = os.path.abspath(folder), client
        self._cap, self._emit, self._unfed, self._hands_over = cap, emit, unfed, hands_over
        self._cells = cells or Cells(self.home)
        self._identify = identify or _this_process

    def start(self, *, speak: bool = True) -> str:
        """The manifest, and word of the project's last capsule. Without `speak`, the first prompt has them."""
        self._note(is_starting=True, state=IDLE)
        with self.guarded():
            self.activity.log(STARTED, "the session started", key=f"{self.home.clock() // 2}")
        self._forget_briefing()
        if not speak:
            return ""
        return self._say(self._capsule, lambda room: self._briefing.manifest(room))

    def prompt(self, text: str) -> str:
        """Waiting answers, the entries that match the prompt, and the manifest if it has changed."""
        title = self._load().title or excerpt(text, TITLE_CHARS)
        self._note(state=WORKING, prompt=excerpt(text, PROMPT_CHARS), title=title)
        with self.guarded():
            self.activity.turn_started(text)
        self._observe([("", Prompt(text))])
        parts: list[Part] = []
        if not self.record.manifest and not self.agent:
            parts.append(self._capsule)
        with self.guarded():
            parts += self._briefing.at_prompt(text)
        return self._say(*parts, answers=True)

    def resumed(self) -> str:
        """A turn starts that no person asked for, such as after a background task. Gives waiting answers."""
        self._note(state=WORKING)
        with self.guarded():
            self.activity.turn_started()
        return self.answers()

    def round(self, *, remind: bool = True) -> str:
        """Before each model request: waiting answers, and the packet while the session is tripped.

        Without `remind`, a packet that a tool result has just carried is not given again.
        """
        return self._say(self._observe([("", Round())], remind=remind), answers=True)

    def tool_result(
        self,
        tool: str,
        arguments: Any = None,
        output: object = "",
        failed: bool = False,
        exit_code: int | None = None,
        stopped: bool = False,
    ) -> str:
        """Waiting answers, and the packet, once a round, while tripped. `stopped`: by the user."""
        text = "" if output is None else str(output)
        return self.tool_results([("", ToolResult(tool, arguments, text, failed, exit_code, stopped))])

    def tool_results(self, results: list[tuple[str, ToolResult]], *, can_speak: bool = True) -> str:
        """Like `tool_result`, for several calls. Each has a key, so that one which comes twice counts once.

        Without `can_speak` they are only counted, and the next chance to speak has the packet.
        """
        self._note(state=WORKING)
        with self.guarded():
            self.activity.working()
            self.activity.calls_ended(results)
        packet = self._observe(results, can_speak=can_speak)
        if not can_speak:
            return ""
        return self._say(packet, answers=True)

    def provider_error(self, message: str = "", *, gave_up: bool = False) -> None:
        """With `gave_up`, the turn has ended in this error."""
        self._observe([("", ProviderError(message))])
        if gave_up and not self.agent:
            self._note(state=NEEDS_YOU)
            with self.guarded():
                self.activity.turn_ended(message, failed=True)

    def compacting(self) -> None:
        """Before a compaction. Seals a capsule only if `celldeck.seal_on_compact` says so."""
        from cells.agent.handoff import seal_at_compaction

        if not self.agent:
            with self.guarded():
                seal_at_compaction(self.home, self._load())

    def compacted(self) -> str:
        """After a compaction: the goal, the latest prompt, questions, answers, what failed, the manifest."""
        from cells.agent.handoff import recap

        self._note()
        self._forget_briefing()
        state, board = State(), Board()
        with self.guarded():
            self.activity.log(COMPACTION, "its context was compacted")
        with self.guarded():
            state = self._cells.governor.state(self.id, self.agent)
        if not self.agent:
            with self.guarded():
                board = self._cells.questions.board(self.id)

        def thread(room: int) -> str:
            kept_for_manifest = min(room // 4, 2000)
            return recap(self.record, state, board, room - kept_for_manifest)

        return self._say(thread, lambda room: self._briefing.manifest(room))

    def stop(self, message: str = "") -> str:
        """The turn is ending with `message`. Gives answers that have come, in which case it should go on."""
        if self.agent:
            with self.guarded():
                self._cells.governor.forget(self.id, self.agent)
            with self.guarded():
                self.activity.subagent_ended()
            return ""
        if not self.activity.current().stop_asked:
            answers = self.answers()
            if answers:
                self._note(state=WORKING)
                return answers
        self._note(state=IDLE)
        with self.guarded():
            self.activity.turn_ended(message)
        return ""

    def answers(self) -> str:
        """Only what waits for this session."""
        return self._say(answers=True)

    def mark(self, state: str) -> None:
        """Tell the board that the session "needs you", is "idle" or is "working"."""
        self._note(state=state)
        with self.guarded():
            self.activity.mark(state)

    def seen(self) -> None:
        """Put the session on record, for an event that changes nothing else. Do so before using `activity`."""
        self._note()

    def end(self) -> None:
        self._note(state=ENDED)
        with self.guarded():
            self.activity.ended()
        with self.guarded():
            self._cells.governor.end(self.id)

    def tools(self) -> list[dict[str, Any]]:
        """The tools to offer the model, each `{name, description, input_schema}`."""
        return [tool.definition() for tool in self._cells.toolbox.offered()]

    async def call_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Run one of `tools`. Raises a `Refusal` that tells the model how to repair the call."""
        self._note()
        return await self._cells.toolbox.call(name, arguments, self.record, subagent=bool(self.agent))

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A failure within costs only that block, and is logged."""
        try:
            yield
        except Disabled:
            pass
        except Exception as error:  # noqa: BLE001
            from cells.home.faults import log_error

            log_error(self.home, self._client, error)

    @property
    def _briefing(self) -> "Briefing":
        from cells.agent.briefing import Briefing

        if self._cells.briefing is None:
            self._cells.briefing = Briefing(self.home, self.agent, self._cap)
        self._cells.briefing.record = self.record
        return self._cells.briefing

    def _forget_briefing(self) -> None:
        with self.guarded():
            self._briefing.forget()
        self._load()

    def _capsule(self, room: int) -> str:
        from cells.agent.handoff import word_of_capsules

        return word_of_capsules(self.home, self.record)

    def _say(self, *parts: Part, answers: bool = False) -> str:
        """Join the parts within the cap, and hand the text over. Answers come last, but have first claim."""
        with ExitStack() as handing_over:
            texts = []
            if answers and self._hands_over and not self.agent:
                with self.guarded():
                    delivery = self._cells.questions.deliver(self.id, self._cap)
                    texts.append(handing_over.enter_context(delivery))
            for part in parts:
                room = self._cap - sum(_byte_length(text) + 2 for text in texts if text)
                with self.guarded():
                    piece = part(room)
                    if _byte_length(piece) <= room:
                        texts.append(piece)
            text = "\n\n".join(filter(None, reversed(texts)))
            if text:
                self._emit_or_forget(text)
            with self.guarded():
                handing_over.close()
        if self._cells.briefing:
            with self.guarded():
                self._cells.briefing.delivered()
        return text

    def _emit_or_forget(self, text: str) -> None:
        try:
            self._emit(text)
        except BaseException:
            self._cells.briefing = None  # or the next text would count this one as told
            raise

    def _observe(
        self, events: Iterable[tuple[str, Event]], *, remind: bool = True, can_speak: bool = True
    ) -> Part:
        """Count the events. Gives the packet, as a part, when it is due."""
        governor = self._cells.governor
        with self.guarded():
            events = [(key, with_files(event)) for key, event in events]
            verdict = governor.observe_all(
                self.id, events, agent=self.agent, unfed=self._unfed, can_speak=can_speak
            )
            if verdict.change == TRIPPED:
                self.activity.log(TRIP, verdict.state.reason)
            if verdict.packet_due and (remind or not verdict.reminder):
                return lambda room: governor.packet(verdict.state, room)
        return lambda room: ""

    def _load(self) -> SessionRecord:
        with self.guarded():
            self.record = Sessions(self.home).get(self.id)
        return self.record

    def _note(self, *, is_starting: bool = False, **facts: str) -> None:
        """Keep the session's records. A subagent's events say nothing of its parent, but that it lives."""
        known, trusted = self._load(), self.activity.current()
        if self.agent:
            facts = {}
        # Its project is where it last started, wherever it has wandered since.
        if is_starting or not trusted.folder:
            facts |= self._place(self._folder, known)
        elif "prompt" in facts or not known.folder:
            facts |= self._place(trusted.folder, known)  # the branch may have changed
        self.record = replace(known, **facts)  # type: ignore[arg-type]
        with self.guarded():
            self.record = Sessions(self.home).record(self.id, **facts)
        with self.guarded():
            self.activity.seen(trusted, facts, self._identify, anew=is_starting)

    def _place(self, folder: str, known: SessionRecord) -> dict[str, str]:
        from cells.home.projects import find_project

        place = {"client": self._client, "folder": folder, "project": known.project}
        with self.guarded():
            project = find_project(self.home, folder, claim=True)
            place |= {"project": project.name, "branch": project.branch}
        if not place["project"]:
            # Should the names be unreadable, it still must not write where every project reads.
            place["project"] = f"unnamed-{digest(folder)[:6]}"
        return place


def _this_process() -> dict[str, Any]:
    """For an agent that holds its own `Session`. It has no dialog to answer, and nothing to wake."""
    from cells.home.processes import Process, terminal_in

    process = Process.find(os.getpid())
    identity = {"pid": process.pid, "started": process.started, "is_client": False, "headless": True}
    return identity | terminal_in(os.environ)


def _byte_length(text: str) -> int:
    return len(text.encode(errors="replace"))
