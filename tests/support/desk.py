"""A view with no app around it. Work runs at once, and whatever the view opens is kept for the test."""

from cells.home import Refusal
from console.views.actions import actions_of
from console.views.lines import plain_text
from console.views.workspace import Workspace


class Desk:
    """The face of one view: `Desk(FleetView, home).do("fleet.preview")`."""

    is_focused = True

    def __init__(self, view_class, home):
        self.flashed = self.complaint = self.clipboard = self.reading = ""
        self.notices = []
        self.jumped = self.menu = self.draft = self.question = self.agree = None
        self.view = view_class(Workspace(home), self)
        self.reload()

    # For the test.

    def do(self, action_id):
        self.view.attempt(actions_of(type(self.view))[action_id], self.view)

    def go_to(self, words):
        """Select, by hand, the first row that shows these words."""
        self.view.rows.move(next(index for index, row in enumerate(self.rows) if words in row))

    def submit(self, **values):
        self.draft.fill(values)
        self.draft.opened_as.submit(self.draft)

    @property
    def rows(self):
        return [plain_text([self.view.row(key, 100)]) for key in self.view.rows.keys]

    @property
    def detail(self):
        return plain_text([*self.view.shown_detail(), *self.view.choices(100, 20)])

    @property
    def offered(self):
        """The ids of the actions that are on."""
        actions = actions_of(type(self.view)).values()
        return [action.id for action in actions if not self.view.obstacle(action, self.view)]

    # For the view.

    @property
    def is_editing(self):
        return self.draft is not None

    def reload(self):
        self.view.changed = {None}
        try:
            snapshot = self.view.load()
        except Refusal as refusal:
            self.view.problem = refusal
        else:
            self.view.take(snapshot)

    def perform(self, work, done=None, refused=None, *, doing="", quiet=False):
        try:
            result = work()
        except Refusal as refusal:
            (refused or self.complain)(refusal)
        else:
            if done:
                done(result)
        self.reload()

    def announce(self, work):
        self.notices += filter(None, [work()])

    def flash(self, text):
        self.flashed = text

    def complain(self, refusal):
        self.complaint = str(refusal)

    def copy(self, text):
        self.clipboard = text

    def read(self, title, *paragraphs):
        texts = [part if isinstance(part, str) else plain_text([part]) for part in paragraphs]
        self.reading = "\n".join([title, *texts])

    def confirm(self, question, title, agreed):
        self.question, self.agree = question, agreed

    def jump(self, pane, session, action=""):
        self.jumped = (pane, session, action)

    def choose(self, menu):
        self.menu = menu

    def edit(self, draft):
        self.draft = OpenDraft(self, draft)
        if draft.opened:
            draft.opened(self.draft)


class OpenDraft:
    def __init__(self, desk, draft):
        self.opened_as = draft
        self.values = {field.name: field.value for field in draft.fields}
        self.refusal = ""
        self.send_as_note = None
        self._desk = desk

    def save(self, work, done=None, refused=None):
        def saved(result):
            self._desk.draft = None
            if done:
                done(result)

        def failed(refusal):
            self.refuse(str(refusal))
            if refused:
                refused(refusal)

        self._desk.perform(work, saved, failed)

    def fill(self, values):
        self.values = {**self.values, **values}

    def refuse(self, reason):
        self.refusal = reason

    def offer_note(self, send):
        self.send_as_note = send
