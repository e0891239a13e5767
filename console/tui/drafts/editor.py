"""A draft: one or more text boxes that stay until they are saved or given up."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message

from cells.home import Refusal
from console.tui.drafts.keeping import Keeping
from console.tui.keys import key
from console.tui.screens.confirm import Confirm
from console.tui.widgets.bar import Bar
from console.tui.widgets.text_view import TextView
from console.tui.work import in_worker
from console.views.actions import Hint
from console.views.drafts import KeptDraft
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

        def __init__(self, editor: "Editor", then: Callable[[], object]):
            super().__init__()
            self.editor = editor
            self.then = then

    def __init__(self, draft: Draft, keeping: Keeping | None = None):
        from console.tui.widgets.text_box import TextBox

        super().__init__()
        self.draft = draft
        self.keeping = keeping
        self.enter_submits = draft.enter_submits
        self.boxes: dict[str, TextBox] = {
            field.name: TextBox(
                field.value,
                multiline=field.multiline,
                enter_submits=draft.enter_submits,
                placeholder=field.placeholder,
            )
            for field in draft.fields
        }
        self._opened_with = self.values
        self._current = self.boxes[draft.focus or draft.fields[0].name]
        self._notice = TextView(classes="notice")
        self._as_note: Callable[[Editing], object] | None = None
        self._saving: Callable[[], Any] | None = None
        self._is_closed = False

    def compose(self) -> ComposeResult:
        if self.draft.heading:
            yield TextView([Span(self.draft.heading, "strong")], classes="heading")
        width = max(len(field.label) for field in self.draft.fields)
        for field in self.draft.fields:
            with Horizontal(classes="field").set_class(field.multiline, "multiline"):
                if field.label:
                    label = Bar(classes="label")
                    label.styles.width = width + 1
                    label.show([Span(field.label, "dim")])
                    yield label
                yield self.boxes[field.name]
        yield self._notice

    def on_mount(self) -> None:
        if self.keeping and self.keeping.earlier:
            self._restore(self.keeping.earlier)
        if self.draft.opened:
            self.draft.opened(self)
        for box in self.boxes.values():
            box.move_cursor(box.document.end)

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
            if name in self.boxes and self.boxes[name].text != value:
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
            if done:
                self.close(partial(done, result))
            else:
                self.close()

        def failed(refusal: Refusal) -> None:
            self._set_saving(None)
            self.refuse(str(refusal))
            if refused:
                refused(refusal)

        self._set_saving(work)
        if isinstance(work, Cancellable):
            self._notice.show([Span("Sending… Esc cancels", "dim")])
        in_worker(self, work, saved, failed)

    def refuse(self, reason: str) -> None:
        self._notice.show([Span(f"✗ {reason}", "bad")])

    def offer_note(self, send: Callable[[Editing], object]) -> None:
        self._as_note = send
        self.refresh_bindings()

    def close(self, then: Callable[[], object] = lambda: None) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        if self.keeping:
            self.keeping.drop()
        self.post_message(self.Closed(self, then))

    def hint_for(self, binding: Binding) -> Hint | None:
        if binding.id == "editor.save" and self.enter_submits:
            return Hint("Send", "Enter")
        if binding.show:
            return Hint(binding.description)
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "field":
            return len(self.boxes) > 1
        if action == "as_note":
            return self._as_note is not None
        return True

    def action_submit(self) -> None:
        if not self._saving and not self._is_closed:
            self.draft.submit(self)

    def action_as_note(self) -> None:
        if self._as_note and not self._saving:
            self._as_note(self)

    def action_leave(self) -> None:
        if isinstance(self._saving, Cancellable):
            self._saving.cancel()
        elif not self.dirty:
            self.close()
        elif self.screen.is_active and not self._saving:
            self.app.push_screen(Confirm("Discard this draft?", "Discard", self.close))

    def action_field(self, step: int) -> None:
        boxes = list(self.boxes.values())
        self._current = boxes[(boxes.index(self._current) + step) % len(boxes)]
        self.take_focus()

    def on_descendant_focus(self) -> None:
        for box in self.boxes.values():
            if box is self.screen.focused:
                self._current = box

    def on_text_area_changed(self, event: Message) -> None:
        event.stop()
        if not self.keeping or self._is_closed:
            return
        if self.dirty:
            self.keeping.keep(self.values, self._opened_with)
        else:
            self.keeping.drop()

    def on_text_box_submitted(self, event: Message) -> None:
        event.stop()
        if self.enter_submits or len(self.boxes) == 1:
            self.action_submit()
        else:
            self.action_field(1)

    def _restore(self, earlier: KeptDraft) -> None:
        self.fill(earlier.values)
        if earlier.opened_with == self._opened_with:
            self._notice.show([Span("✎ Your draft from before.", "dim")])
        else:
            warning = "✎ Your draft from before. The original has changed since, and saving replaces it."
            self._notice.show([Span(warning, "warn")])

    def _set_saving(self, work: Callable[[], Any] | None) -> None:
        self._saving = work
        for box in self.boxes.values():
            box.read_only = work is not None  # what is typed now would be lost when the draft closes
