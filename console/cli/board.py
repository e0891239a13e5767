"""`celldeck board`."""

from typing import Any

import click

from cells.agent import Wait, Waits
from cells.home import BadInput, Home, Refusal, duration, one_line
from cells.requests import ALLOW, ALWAYS, DENY, PERMISSION, PLAN, Decision, Question
from console.cli.options import WORDS, Verbs, json_option, pass_home
from console.cli.output import say, say_json, say_table, warn
from console.views.questions.wording import facts_of

MANUAL = """\
Everything that waits for you: permissions, questions, plans, and turns that have ended.
The agent's own dialog works too, and the first answer wins. An agent cannot run the verbs that decide."""

LISTED_FACTS = (
    "id",
    "kind",
    "session",
    "client",
    "project",
    "branch",
    "text",
    "options",
    "created",
    "answerable",
)

board = Verbs("board", help=MANUAL, short_help="See and answer everything that waits for you.")
id_argument = click.argument("wait_id", metavar="ID")


@board.command("list")
@json_option
@pass_home
def list_(home: Home, as_json: bool) -> None:
    """What waits, most urgent first."""
    try:
        waits = Waits(home).all()
    except Refusal as refusal:  # trouble with the deferred questions must hide no blocked agent
        waits = Waits(home).of_agents()
        if not waits:
            raise
        warn(str(refusal))
    if as_json:
        say_json([_listed(wait) for wait in waits])
    elif waits:
        say_table(_columns(wait, home.clock()) for wait in waits)
    else:
        say("Nothing waits for you.")


@board.command()
@id_argument
@json_option
@pass_home
def show(home: Home, wait_id: str, as_json: bool) -> None:
    """All of one wait: the command, the diff, the questions, the plan or the last message."""
    wait = Waits(home).get(wait_id)
    if as_json:
        say_json(_listed(wait) | _whole(wait))
        return
    say(f"{wait.id}  {facts_of(wait)}")
    if wait.request and wait.request.reason:
        say(f"Its reason: {wait.request.reason}")
    if wait.request and wait.request.questions:
        for question in wait.request.questions:
            _say_question(question)
    elif wait.item:
        _say_question(Question(wait.text, wait.options))
    elif wait.request:
        say(f"\n{wait.request.body or wait.text}")
    else:
        say(f"\n{wait.message or wait.text}")
    say(f"\n{_ways_on(wait)}")


@board.command()
@id_argument
@click.option("--always", is_flag=True, help="Also add the client's rule for this call, which show prints.")
@pass_home
def allow(home: Home, wait_id: str, always: bool) -> None:
    """Allow a permission, or approve a plan."""
    decision = Decision(ALLOW)
    if always:
        decision = Decision(ALWAYS)
    waits = Waits(home)
    say(waits.decide(waits.get(wait_id), decision))


@board.command()
@id_argument
@click.option(
    "-m", "--message", default="", metavar="TEXT", help="Words for the model: why, or what instead."
)
@pass_home
def deny(home: Home, wait_id: str, message: str) -> None:
    """Deny a permission, send a plan back, or decline a client's question."""
    waits = Waits(home)
    say(waits.decide(waits.get(wait_id), Decision(DENY, message)))


@board.command(context_settings=WORDS)
@id_argument
@click.argument("answers", metavar="ANSWER...", nargs=-1, required=True)
@pass_home
def answer(home: Home, wait_id: str, answers: tuple[str, ...]) -> None:
    """Answer, with one ANSWER for each question: an option, its number, 1,3 for several, or your own words."""
    waits = Waits(home)
    say(waits.answer(waits.get(wait_id), list(answers)))


@board.command(context_settings=WORDS)
@id_argument
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@pass_home
def reply(home: Home, wait_id: str, words: tuple[str, ...]) -> None:
    """Reply to a turn that has ended, which wakes its agent."""
    text = " ".join(words)
    if not text.strip():
        raise BadInput("the reply is empty")
    waits = Waits(home)
    say(waits.reply(waits.get(wait_id), text))


@board.command()
@id_argument
@pass_home
def dismiss(home: Home, wait_id: str) -> None:
    """Take a turn that has ended off the board. Its agent is told nothing."""
    waits = Waits(home)
    say(waits.dismiss(waits.get(wait_id)))


def _columns(wait: Wait, now: float) -> tuple[str, ...]:
    text = one_line(wait.text, 200)
    if wait.request and not wait.answerable:
        text += " (only in its terminal)"
    return wait.id, wait.kind, wait.place, duration(now - wait.created), text


def _listed(wait: Wait) -> dict[str, Any]:
    return {name: getattr(wait, name) for name in LISTED_FACTS}


def _whole(wait: Wait) -> dict[str, Any]:
    facts = {"why_not": wait.why_not, "body": wait.message}
    if wait.request is None:
        return facts
    asked = {name: getattr(wait.request, name) for name in ("body", "tool", "folder", "reason", "rule")}
    return facts | asked | {"questions": [question._asdict() for question in wait.request.questions]}


def _say_question(question: Question) -> None:
    say(f"\n{question.text}")
    descriptions = dict(zip(question.options, question.descriptions, strict=False))
    say_table(
        (f"{number}", option, descriptions.get(option, ""))
        for number, option in enumerate(question.options, 1)
    )
    if question.several:
        say("Choose any, such as 1,2.")


def _ways_on(wait: Wait) -> str:
    """The commands that settle it."""
    request = wait.request
    if request and not wait.answerable:
        return f"It cannot be answered from here: {wait.why_not}."
    if wait.kind in (PERMISSION, PLAN):
        verbs = ["allow {}", "deny {} --message TEXT"]
    elif request or wait.item:
        verbs = ["answer {} ANSWER..."]
    else:
        verbs = ["reply {} TEXT", "dismiss {}"]
    lines = [f"celldeck board {verb.format(wait.id)}" for verb in verbs]
    if request and request.rule:
        lines.insert(1, f"celldeck board allow {wait.id} --always   # adds {one_line(request.rule)}")
    return "\n".join(lines)
