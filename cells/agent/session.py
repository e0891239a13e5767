"""The one place that knows what happens at each moment of an agent's life, and what the model is told."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cells.governor import Event, Governor, Prompt, ProviderError, Round, State, ToolResult
from cells.home import Disabled, Home, Refusal
from cells.home.errors import explained
from cells.home.masking import excerpt
from cells.home.sessions import ENDED, IDLE, NEEDS_YOU, WORKING, SessionRecord, Sessions
from cells.home.text import digest
from cells.questions import Board, Questions

if TYPE_CHECKING:
    from cells.agent.briefing import Briefing
    from cells.agent.tools import Toolbox

UNCAPPED = 1 << 30
TITLE_CHARS, PROMPT_CHARS = 60, 1000

# Gives a piece of text of at most so many bytes.
Part = Callable[[int], str]


class Session:
    """Tell it what happens. Each method gives the text to add to the model's context, or "".

    A cell that fails costs only its own text: the fault is logged for `doctor` and the console.

    `agent` names a subagent of the session `id`. `cap` bounds one text, in bytes. `emit` is called with each
    text before it is returned, and answers count as delivered only if it does not raise. `unfed` are the
    governor's signals that this agent cannot report. `facts` are more members for its `SessionRecord`.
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
        facts: Mapping[str, str] | None = None,
    ):
        if not id.strip() or len(id) > 200:
            raise Refusal("a session needs an id of 1 to 200 characters")
        self.id, self.home, self.agent = id.strip(), home or Home.find(), agent
        self.record = SessionRecord(self.id)
        self._folder, self._cap, self._emit, self._unfed = os.path.abspath(folder), cap, emit, unfed
        self._facts = {"client": client, **_terminal(), **(facts or {})}
        self._questions, self._governor = Questions(self.home), Governor(self.home)
        self._toolbox: Toolbox | None = None
        self._own_briefing: Briefing | None = None

    def start(self, *, speak: bool = True) -> str:
        """The manifest, and word of the project's last capsule. Without `speak`, the first prompt has them."""
        self._note(locate=True, state=IDLE)
        self._forget_briefing()
        return self._say(self._capsule, self._briefing.manifest) if speak else ""

    def prompt(self, text: str) -> str:
        """Waiting answers, the entries that match the prompt, and the manifest if it has changed."""
        first = {} if self._load().title else {"title": excerpt(text, TITLE_CHARS)}
        self._note(
            locate=not self.record.folder,
            state=WORKING,
            prompt=excerpt(text, PROMPT_CHARS),
            waiter="",
            **first,
        )
        self._observe(Prompt(text))
        parts = self._briefing.at_prompt(text)
        if not self.record.manifest and not self.agent:
            parts.insert(0, self._capsule)
        return self._say(*parts, answers=True)

    def round(self, *, remind: bool = True) -> str:
        """Before each model request: waiting answers, and the packet while the session is tripped.

        Without `remind`, a packet that a tool result has just carried is not given again.
        """
        return self._say(self._observe(Round(), remind), answers=True)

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
        packet = self._observe(
            ToolResult(tool, arguments, "" if output is None else str(output), failed, exit_code, stopped)
        )
        self._note(state=WORKING)
        return self._say(packet, answers=True)

    def count(self, event: ToolResult | Round) -> None:
        """Count an event at a moment when nothing can be said to the model. The next chance has the packet."""
        self._observe(event, can_speak=False)

    def provider_error(self, message: str = "", *, gave_up: bool = False) -> None:
        self._observe(ProviderError(message))
        if gave_up:
            self._note(state=NEEDS_YOU)

    def compacting(self) -> None:
        """Before a compaction. Seals a capsule only if `celldeck.seal_on_compact` says so."""
        from cells.agent.handoff import seal_at_compaction

        if not self.agent:
            with self._guarded():
                seal_at_compaction(self.home, self._load())

    def compacted(self) -> str:
        """After a compaction: the goal, the latest prompt, questions, answers, what failed, the manifest."""
        from cells.agent.handoff import recap

        self._note()
        self._forget_briefing()
        state, board = State(), Board()
        with self._guarded():
            state = self._governor.state(self.id, self.agent)
        with self._guarded():
            board = board if self.agent else self._questions.board(self.id)
        return self._say(
            lambda room: recap(self.record, state, board, room - min(room // 4, 2000)),
            self._briefing.manifest,
        )

    def stop(self) -> str:
        """The turn is ending. Gives answers that have come, in which case the turn should go on."""
        if self.agent:
            with self._guarded():
                self._governor.forget(self.id, self.agent)
            return ""
        text = self.answers()
        self._note(state=WORKING if text else IDLE)
        return text

    def answers(self) -> str:
        """Only what waits for this session."""
        return self._say(answers=True)

    def mark(self, state: str) -> None:
        """Tell the board that the session "needs you", is "idle" or is "working"."""
        self._note(state=state)

    def end(self) -> None:
        self._note(state=ENDED)

    def tools(self) -> list[dict[str, Any]]:
        """The tools to offer the model, each `{name, description, input_schema}`."""
        return [tool.definition() for tool in self._tools.offered()]

    async def call_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Run one of `tools`. Raises a `Refusal` that tells the model how to repair the call."""
        self._note()
        return await self._tools.call(name, arguments, self.record, subagent=bool(self.agent))

    @property
    def _tools(self) -> "Toolbox":
        from cells.agent.tools import Toolbox

        self._toolbox = self._toolbox or Toolbox(self.home)
        return self._toolbox

    @property
    def _briefing(self) -> "Briefing":
        from cells.agent.briefing import Briefing

        if self._own_briefing is None:
            self._own_briefing = Briefing(self.home, self.agent, self._cap)
        self._own_briefing.record = self.record
        return self._own_briefing

    def _forget_briefing(self) -> None:
        with self._guarded():
            self._briefing.forget()
        self._load()

    def _capsule(self, room: int) -> str:
        from cells.agent.handoff import word_of_capsules

        return word_of_capsules(self.home, self.record)

    def _say(self, *parts: Part, answers: bool = False) -> str:
        """Join the parts within the cap, the answers having first claim on it, and hand the text over."""
        with ExitStack() as handing_over:
            texts = []
            with self._guarded():
                if answers and not self.agent:
                    texts.append(handing_over.enter_context(self._questions.deliver(self.id, self._cap)))
            for part in parts:
                room = self._cap - sum(len(text.encode(errors="replace")) + 2 for text in texts if text)
                with self._guarded():
                    texts.append(text if len((text := part(room)).encode(errors="replace")) <= room else "")
            if text := "\n\n".join(filter(None, reversed(texts))):
                self._emit(text)
            with self._guarded():
                handing_over.close()
        if self._own_briefing:
            with self._guarded():
                self._own_briefing.delivered()
        return text

    def _observe(self, event: Event, remind: bool = True, can_speak: bool = True) -> Part:
        with self._guarded():
            verdict = self._governor.observe(
                self.id, event, agent=self.agent, unfed=self._unfed, can_speak=can_speak
            )
            if verdict.packet_due and (remind or not verdict.reminder):
                return lambda room: self._governor.packet(verdict.state, room)
        return lambda room: ""

    def _load(self) -> SessionRecord:
        with self._guarded():
            self.record = Sessions(self.home).get(self.id)
        return self.record

    def _note(self, *, locate: bool = False, **facts: str) -> None:
        """Keep the session's record. Its project is where it last started, wherever it has wandered since."""
        known = self._load()
        facts = {
            name: value
            for name, value in facts.items()
            if not self.agent or (name, value) == ("state", NEEDS_YOU)
        }
        if self.agent and known.state == NEEDS_YOU and not facts:
            facts["state"] = WORKING
        if locate or not known.folder or "prompt" in facts:
            from cells.home.projects import find_project

            folder = self._folder if locate or not known.folder else known.folder
            # Should the names be unreadable, it still must not write where every project reads.
            facts["project"] = known.project or f"unnamed-{digest(folder)[:6]}"
            with self._guarded():
                project = find_project(self.home, folder, claim=True)
                facts |= {"folder": folder, "project": project.name, "branch": project.branch}
            facts |= self._facts if folder == self._folder else {}
        self.record = replace(known, **facts)  # type: ignore[arg-type]
        with self._guarded():
            self.record = Sessions(self.home).record(self.id, **facts)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Disabled:
            pass
        except Exception as error:  # noqa: BLE001
            from cells.home.faults import log_fault

            log_fault(self.home, self._facts["client"], explained(error))


def _terminal() -> dict[str, str]:
    return {
        "pane": os.environ.get("TMUX_PANE", ""),
        "tmux_socket": os.environ.get("TMUX", "").partition(",")[0],
    }
