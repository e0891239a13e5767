"""Every setting, with its default and its help."""

from collections.abc import Iterable
from typing import Any

from textual.widget import Widget

from cells.home import Home
from cells.home.settings import read_config
from console import catalog
from console.catalog import MEMBERS, Member, as_typed
from console.keys import key
from console.screens.confirm import Confirm
from console.screens.dialog import Dialog
from console.screens.form import Form
from console.widgets.editor import Editor, Field
from console.widgets.lines import Line, Span
from console.widgets.rows import RowList
from console.widgets.text_view import TextView
from console.work import Cancellable, in_worker


class SettingsScreen(Dialog):
    BINDINGS = [
        key("enter,e,space", "settings.edit", "Change", "Change the setting"),
        key("x", "settings.default", "Default", "Go back to the default"),
    ]

    def __init__(self, home: Home):
        super().__init__("Settings")
        self._home = home
        self._config: dict[str, Any] = {}
        self._rows: RowList[str] = RowList(self._draw, self._moved, MEMBERS.__contains__)
        self._help = TextView(classes="detail")

    def body(self) -> Iterable[Widget]:
        return self._rows, self._help

    def on_mount(self) -> None:
        self._rows.show(
            list(dict.fromkeys(row for m in MEMBERS.values() for row in (m.group.section, m.path)))
        )
        self.set_focus(self._rows)
        self.reload()

    def reload(self) -> None:
        def loaded(config: dict[str, Any]) -> None:
            self._config = config
            self._rows.refresh()

        in_worker(self, lambda: read_config(self._home), loaded)

    def action_edit(self) -> None:
        member = MEMBERS[self._rows.selected or ""]
        if isinstance(member.default, bool):
            return self._set(member, as_typed(member.shown(self._config) is not True))

        def save(editor: Editor) -> None:
            text = editor.values["value"]
            editor.save(lambda: catalog.change_setting(self._home, member.path, text), self._changed)

        given = member.given(self._config)
        typed = "" if given is None or member.secret else as_typed(given)
        field = Field("value", value=typed, multiline=True, placeholder=as_typed(member.shown(self._config)))
        form = Form(member.path, Editor(member.help, field, submit=save, enter_submits=True))
        self.app.push_screen(form.add_class("small"))

    def action_default(self) -> None:
        self._set(MEMBERS[self._rows.selected or ""], "")

    def on_row_list_opened(self) -> None:
        self.action_edit()

    def _set(self, member: Member, text: str) -> None:
        in_worker(self, lambda: catalog.change_setting(self._home, member.path, text), self._changed)

    def _changed(self, member: Member) -> None:
        def restart() -> None:
            in_worker(
                self.app,
                Cancellable(lambda: catalog.restart_in_nodecode(self._home, member)),
                self.app.notify,
            )

        def offer(needed: bool) -> None:
            if needed and catalog.restart_loses_counters(member):
                question = "Restart Nodecode's governor, so that it uses this? That erases its counters."
                self.app.push_screen(Confirm(question, "Restart", restart))
            elif needed:
                restart()

        self.reload()
        in_worker(self, lambda: catalog.nodecode_needs_restart(self._home, member), offer)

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
