"""What a scripted model can do, in words that belong to no client. A driver turns each into its client's calls."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


@dataclass
class Step:
    """One reply of the model. `first` runs just before the reply is sent, so it can also hold it back."""

    first: Callable | None = field(default=None, kw_only=True)


@dataclass
class Say(Step):
    """Ends the turn."""

    text: str = "Done."


@dataclass
class Fail(Step):
    """The provider answers with an HTTP error, and as a script's last step, to every retry as well."""

    status: int = 400
    message: str = "The provider is out of order"


@dataclass
class Shell(Step):
    """A command. With `asks`, it is sent in the way that makes the client ask for permission."""

    command: str
    asks: bool = False


@dataclass
class Edit(Step):
    """Writes a new file. The client asks for permission if the path is the driver's `guarded_file`."""

    path: Path
    text: str


@dataclass
class Ours(Step):
    """One of celldeck's tools."""

    tool: str
    arguments: dict


class Question(NamedTuple):
    text: str
    options: tuple[str, ...]
    several: bool = False


@dataclass
class Ask(Step):
    """The client's own tool for asking its user."""

    questions: list[Question]

    def as_arguments(self, **more):
        """In the form that Claude Code, Gemini CLI and Qwen Code share. `more` goes into each question."""
        questions = [
            {
                "question": question.text,
                "header": f"Part {number}",
                "options": [{"label": label, "description": "A choice"} for label in question.options],
                "multiSelect": question.several,
                **more,
            }
            for number, question in enumerate(self.questions, 1)
        ]
        return {"questions": questions}


@dataclass
class Plan(Step):
    """Puts a plan up for approval."""

    text: str


@dataclass
class Todo(Step):
    items: list[str]


@dataclass
class Subagent(Step):
    """Starts a subagent, whose model follows `steps`. The task is the cue of that script."""

    task: str
    steps: list[Step]


@dataclass
class Call(Step):
    """A tool under the client's own name for it. Drivers turn the other steps into these."""

    name: str
    arguments: dict | str  # text, for a tool that takes no JSON
    namespace: str = ""


@dataclass
class Parallel(Step):
    """Several calls in one reply."""

    steps: list[Step]
