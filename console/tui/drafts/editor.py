"""A draft: one or more text boxes that stay until they are saved or given up."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widget import Widget

from cells.home import Refusal
from console.tui.keys import key
from console.tui.screens.confirm import Confirm
from console.tui.widgets.bar import Bar
from console.tui.widgets.text_view import TextView
from console.tui.work import in_worker
from console.views.face import Draft, Editing
from console.views.lines import Span
from console.views.work import Cancellable

T = TypeVar("T")


class Editor(Vertical):
    """Ctrl+S submits the draft. With its `enter_submits`, Enter does too."""

    # Saving and leaving queue behind the keys typed before them, so they are no priority bindings.
    BINDINGS = [
        Binding("ctrl+s", "submit", "Save", id="editor.save", tooltip="Save or send the draft"),
        Binding("escape", "leave", "Leave", id="editor.leave", tooltip="Leave the draft, asking first"),
        key("ctrl+n", "editor.as_note", "Send as a note", "Send an answer that came too late as a note"),
        key("tab", "editor.next_field", "Next field", action="field(1)"),
        key("shift+tab", "editor.previous_field", "Previous field", show=False, action="field(-1)"),
    ]

    class Closed(Message):
        """Its holder removes the editor, and then calls `then`."""

        def __init__(self, editor: "Editor", then: Callable[[], object] | None = None):
            super().__init__()
            self.editor = editor
            self.then = then or (lambda: None)

    def __init__(self, draft: Draft):
        from console.tui.widgets.text_box import TextBox

        super().__init__()
        self.draft = draft
        heading, fields, enter_submits = draft.heading, draft.fields, draft.enter_submits
        self.heading = TextView(*([[Span(heading, "strong")]] if heading else ()), classes="heading")
        self.boxes: dict[str, TextBox] = {
            field.name: TextBox(
                field.value,
                multiline=field.multiline,
                enter_submits=enter_submits,
                placeholder=field.placeholder,
            )
            for field in fields
        }
        self.enter_submits = enter_submits
        self._fields = fields
        self._submit = draft.submit
        self._opened_with = self.values
        self._current = self.boxes[draft.focus or fields[0].name]
        self._notice = TextView(classes="notice")
        self._as_note: Callable[[Editor], object] | None = None
        self._saving: Callable[[], Any] | None = None

    def compose(self) -> ComposeResult:
        yield self.heading
        width = max(len(field.label) for field in self._fields)
        for field in self._fields:
            with Horizontal(classes="field multiline" if field.multiline else "field"):
                if field.label:
                    label = Bar(classes="label")
                    label.styles.width = width + 1
                    label.show([Span(field.label, "dim")])
                    yield label
                yield self.boxes[field.name]
        yield self._notice

    def on_mount(self) -> None:
        for box in self.boxes.values():
            box.move_cursor(box.document.end)
        if self.draft.opened:
            self.draft.opened(self)

    def on_unmount(self) -> None:
        if isinstance(self._saving, Cancellable):
            self._saving.cancel()

    @property
    def values(self) -> dict[str, str]:
        return {name: box.text for name, box in self.boxes.items()}

    @property
    def dirty(self) -> bool:
        return self.values != self._opened_with

    def fill(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            if self.boxes[name].text != value:
                self.boxes[name].text = value

    def take_focus(self) -> None:
        self.screen.set_focus(self._current)

    def save(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        refused: Callable[[Refusal], object] | None = None,
    ) -> None:
        """Run `work` off the UI thread and close. If it refuses, the draft stays and shows why."""

        def saved(result: T) -> None:
            self.post_message(self.Closed(self, partial(done, result) if done else None))

        def failed(refusal: Refusal) -> object:
            self._set_saving(None)
            self.refuse(str(refusal))
            return refused(refusal) if refused else None

        self._set_saving(work)
        if isinstance(work, Cancellable):
            self._notice.show([Span("Sending… Esc cancels", "dim")])
        in_worker(self, work, saved, failed)

    def refuse(self, reason: str) -> None:
        self._notice.show([Span(f"✗ {reason}", "bad")])

    def offer_note(self, send: Callable[[Editing], object]) -> None:
        self._as_note = send
        self.refresh_bindings()

    def action_as_note(self) -> None:
        if self._as_note and not self._saving:
            self._as_note(self)

    def close(self) -> None:
        self.post_message(self.Closed(self))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"field": len(self.boxes) > 1, "as_note": self._as_note is not None}.get(action, True)

    def action_submit(self) -> None:
        if not self._saving:
            self.call_next(self._submit, self)

    def action_leave(self) -> None:
        if isinstance(self._saving, Cancellable):
            self._saving.cancel()
        elif self.dirty:
            self.app.push_screen(Confirm("Discard this draft?", "Discard", self.close))
        else:
            self.close()

    def action_field(self, step: int) -> None:
        boxes = list(self.boxes.values())
        self._current = boxes[(boxes.index(self._current) + step) % len(boxes)]
        self.take_focus()

    def on_descendant_focus(self) -> None:
        focused: Widget | None = self.screen.focused
        self._current = next((box for box in self.boxes.values() if box is focused), self._current)

    def on_text_box_submitted(self, event: Message) -> None:
        event.stop()
        if self.enter_submits or len(self.boxes) == 1:
            self.action_submit()
        else:
            self.action_field(1)

    def _set_saving(self, work: Callable[[], Any] | None) -> None:
        self._saving = work
        for box in self.boxes.values():
            box.read_only = work is not None  # what is typed now would be lost when the draft closes
