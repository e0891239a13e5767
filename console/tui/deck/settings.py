"""Every setting, with its default and its help."""

from collections.abc import Iterable
from typing import Any

from textual.widget import Widget

from cells.home import Home, read_config
from console.tui.drafts.editor import Editor
from console.tui.drafts.form import Form
from console.tui.keys import key
from console.tui.screens.confirm import Confirm
from console.tui.screens.dialog import Dialog
from console.tui.widgets.rows import RowList
from console.tui.widgets.text_view import TextView
from console.tui.work import in_worker
from console.views.face import Draft, Editing, Field
from console.views.lines import Line, Span
from console.views.rows import Rows
from console.views.settings import changes
from console.views.settings.catalog import MEMBERS, SECTIONS, Member, as_typed, members_of
from console.views.work import Cancellable


class SettingsScreen(Dialog):
    BINDINGS = [
        key("enter,e,space", "settings.edit", "Change", "Change the setting"),
        key("x", "settings.default", "Default", "Go back to the default"),
    ]

    def __init__(self, home: Home, problems: changes.ConsoleCheck):
        super().__init__("Settings")
        self._home = home
        self._problems = problems
        self._config: dict[str, Any] = {}
        self._rows: Rows[str] = Rows(self._moved, MEMBERS.__contains__)
        self._list = RowList(self._rows, self._draw)
        self._help = TextView(classes="detail")

    def body(self) -> Iterable[Widget]:
        return self._list, self._help

    def on_mount(self) -> None:
        rows = []
        for section in SECTIONS:
            rows += [section, *(member.path for member in members_of(section))]
        self._rows.show(rows)
        self._list.sync()
        self.set_focus(self._list)
        self.reload()

    def reload(self) -> None:
        def loaded(config: dict[str, Any]) -> None:
            self._config = config
            self._list.refresh()

        in_worker(self, lambda: read_config(self._home), loaded)

    def action_edit(self) -> None:
        member = MEMBERS[self._rows.selected or ""]
        if isinstance(member.default, bool):
            return self._set(member, as_typed(member.shown(self._config) is not True))

        def save(editor: Editing) -> None:
            text = editor.values["value"]
            editor.save(
                lambda: changes.change_setting(self._home, member.path, text, self._problems), self._changed
            )

        given = member.given(self._config)
        typed = "" if given is None or member.secret else as_typed(given)
        field = Field("value", value=typed, multiline=True, placeholder=as_typed(member.shown(self._config)))
        draft = Draft(member.help, [field], save, enter_submits=True, title=member.path, size="small")
        self.app.push_screen(Form(Editor(draft)))

    def action_default(self) -> None:
        self._set(MEMBERS[self._rows.selected or ""], "")

    def on_row_list_opened(self) -> None:
        self.action_edit()

    def _set(self, member: Member, text: str) -> None:
        in_worker(
            self, lambda: changes.change_setting(self._home, member.path, text, self._problems), self._changed
        )

    def _changed(self, member: Member) -> None:
        def restart() -> None:
            in_worker(
                self.app,
                Cancellable(lambda: changes.restart_in_nodecode(self._home, member)),
                self.app.notify,
            )

        def offer(needed: bool) -> None:
            if needed and changes.restart_loses_counters(member):
                question = "Restart Nodecode's governor, so that it uses this? That erases its counters."
                self.app.push_screen(Confirm(question, "Restart", restart))
            elif needed:
                restart()

        self.reload()
        in_worker(self, lambda: changes.nodecode_needs_restart(self._home, member), offer)

    def _draw(self, row: str, width: int) -> Line:
        if not (member := MEMBERS.get(row)):
            return [Span(row, "accent", flex=1)]
        given = member.given(self._config) is not None
        return [
            Span(f"  {member.name}", width=26),
            Span(as_typed(member.shown(self._config)), "strong" if given else "dim", flex=1),
            Span("" if given else " default", "dim"),
        ]

    def _moved(self, by_hand: bool) -> None:
        if member := MEMBERS.get(self._rows.selected or ""):
            self._help.show(
                member.help,
                [Span(f"{member.path} · default: {as_typed(member.default) or 'not set'}", "dim")],
            )
