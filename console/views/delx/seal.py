"""Sealing a capsule from a form, and handing one to a live agent. Any pane may open these."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cells.delx import Capsule, Delx, Kept, Origin, Status
from cells.home import one_line
from console.views.face import Draft, Editing, Field, Menu
from console.views.lines import Line, Span, dotted
from console.views.view import View
from console.views.work import Cancellable

if TYPE_CHECKING:
    from cells.agent import Agent


def seal_for_session(view: View[Any, Any], session: str) -> None:
    """Open the form filled in from what the agent did. Once it is sealed, offer to hand it to another agent."""
    from cells.agent import draft_for

    def open_form(found: tuple[Origin, Capsule]) -> None:
        origin, draft = found
        open_seal_form(view, origin, draft, lambda kept: choose_taker(view, kept))

    view.face.perform(lambda: draft_for(view.home, session), open_form)


def open_seal_form(
    view: View[Any, Any], origin: Origin, draft: Capsule, sealed: Callable[[Kept], object] | None = None
) -> None:
    async def seal(values: dict[str, str]) -> tuple[str, Kept]:
        project = values["project"].strip()
        cell = Delx(view.home, origin if project == origin.project else Origin(project))
        capsule = Capsule(*(values[name] for name in Capsule._fields))
        text = await cell.seal(capsule)
        return text, cell.find(cell.id_of(capsule))

    def report(outcome: tuple[str, Kept]) -> None:
        text, kept = outcome
        view.face.flash(text)
        if sealed:
            sealed(kept)

    def submit(editing: Editing) -> None:
        values = editing.values
        editing.save(Cancellable(lambda: seal(values)), report)

    def open_form(status: Status) -> None:
        fields = [Field(name, name.title(), text, multiline=True) for name, text in draft._asdict().items()]
        first_empty = next((field.name for field in fields if not field.value), "")
        fields.append(Field("project", "Project", origin.project))
        subject = dotted("capsule", *origin)
        view.face.edit(
            Draft(status.sends, fields, submit, focus=first_empty, title="Seal a capsule", subject=subject)
        )

    view.face.perform(Delx(view.home).status, open_form)


def choose_taker(view: View[Any, Any], kept: Kept) -> None:
    """Offer the live agents: those in the capsule's worktree first, then its project's, and its author last."""
    from cells.agent import Agents, hand_over

    def rank(agent: "Agent") -> tuple[bool, bool, bool]:
        record = agent.record
        return agent.id == kept.session, record.project != kept.project, record.branch != kept.branch

    def hand(agent: "Agent") -> None:
        view.face.perform(
            lambda: hand_over(view.home, kept, agent.id), view.face.flash, doing="Handing over…"
        )

    def offer(agents: "list[Agent]") -> None:
        if not agents:
            view.face.flash("No agent is running to take it. One that starts in that worktree hears of it.")
            return
        title = f"Hand “{one_line(kept.goal, 50)}” to"
        view.face.choose(Menu(title, sorted(agents, key=rank), agent_row, hand, describe=describe_agent))

    view.face.perform(lambda: Agents(view.home).live(), offer)


def agent_row(agent: "Agent") -> Line:
    return [
        Span(f"{agent.place} ", "accent"),
        Span(one_line(agent.record.title, 80), flex=1),
        Span(f" {dotted(agent.record.client, agent.state)}", "dim"),
    ]


def describe_agent(agent: "Agent") -> str:
    return dotted(agent.id, agent.record.folder)
