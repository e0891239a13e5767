"""`celldeck dq`."""

import os

import click

from cells.home import IDLE, AgentRecords, Home, Sessions
from cells.questions import ANSWERED, CLI_SESSION, MANUAL, Item, Questions, Reading, standing
from console.cli.dq_output import answer_words, item_members, item_row
from console.cli.options import WORDS, Verbs, json_option, pass_home
from console.cli.output import say, say_json, say_table, warn


def question_number(text: str) -> int:
    return int(text.removeprefix("#"))


class QuestionVerbs(Verbs):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].removeprefix("#").isdigit():
            verb = "answer"
            if all(map(_is_flag, args[1:])):
                verb = "show"
            args = [verb, *args]
        return super().parse_args(ctx, args)


question_id = click.argument("number", metavar="ID", type=question_number)
dq = QuestionVerbs("dq", help=MANUAL, short_help="Ask, list and answer deferred questions.")


@dq.command("list")
@click.option("--all", "everything", is_flag=True, help="Finished ones too, after those that wait.")
@click.option("--project", metavar="NAME", help="Only this project's.")
@json_option
@pass_home
def list_(home: Home, everything: bool, project: str | None, as_json: bool) -> None:
    """What waits, oldest first."""
    board, now = Questions(home).board(), home.clock()
    items, if_empty = board.waiting, "Nothing waits."
    if everything:
        items, if_empty = board.items, "No questions."
    sessions = Sessions(home).of(item.session for item in items if project or not as_json)
    if project:
        items = tuple(
            item for item in items if sessions[item.session].project.casefold() == project.casefold()
        )
    for bad in board.bad:
        warn(str(bad))
    if as_json:
        return say_json([item_members(item) for item in items])
    if not items:
        say(if_empty)
    say_table(item_row(item, sessions[item.session], now) for item in items)


@dq.command()
@question_id
@json_option
@pass_home
def show(home: Home, number: int, as_json: bool) -> None:
    """One question, its options and its answer."""
    questions = Questions(home)
    item = questions.get(number, reader=_own_session())
    if as_json:
        return _report(questions, item, True, "", _own_session())
    asker = Sessions(home).known(item.session)
    say(f"#{item.id} from {asker.label}, {standing(item, asker, home.clock())}\n{item.question}")
    for position, option in enumerate(item.options, 1):
        say(f"  {position} {option}")
    if item.state == ANSWERED:
        say(f"Answer: {answer_words(item)}")
    for note in questions.corrections(item, reader=_own_session()):
        say(f"Correction: {answer_words(note)}")
    questions.settle()


@dq.command()
@click.argument("text")
@click.option("--option", "options", multiple=True, metavar="X", help="A fixed answer; repeat for more.")
@click.option("--no-text", is_flag=True, help="Take only one of the options.")
@click.option("--expires", metavar="WHEN", help="+90m, +7d, +1h 30m or an ISO time.")
@click.option("--key", metavar="K", help="The same key from the same session is one question.")
@click.option("--session", metavar="S", help="Who asks. Default: NODECODE_SESSION_ID, else cli.")
@json_option
@pass_home
def ask(
    home: Home,
    text: str,
    options: tuple[str, ...],
    no_text: bool,
    expires: str | None,
    key: str | None,
    session: str | None,
    as_json: bool,
) -> None:
    """Ask the operator."""
    questions = Questions(home)
    asker = session or _own_session()
    item = questions.ask(
        text, session=asker, options=options, allow_text=not no_text, expires=expires, key=key
    )
    what = f"is {item.state}"
    if item.answer:
        what += f": {answer_words(item)}"
    _report(questions, item, as_json, what, asker)


@dq.command(context_settings=WORDS)
@question_id
@click.argument("words", metavar="ANSWER", nargs=-1, required=True)
@click.option("--text", is_flag=True, help="A number is the answer itself.")
@click.option("--option", is_flag=True, help="A number is an option's position.")
@json_option
@pass_home
def answer(home: Home, number: int, words: tuple[str, ...], text: bool, option: bool, as_json: bool) -> None:
    """Answer with an option's number or words, or with text. Also as: dq ID ANSWER."""
    if text and option:
        raise click.UsageError("give --text or --option, not both")
    reading: Reading = "either"
    if text:
        reading = "text"
    if option:
        reading = "option"
    questions = Questions(home)
    item = questions.answer(number, _joined(words), reading)
    _report(questions, item, as_json, f"answered: {answer_words(item)}")


@dq.command()
@question_id
@json_option
@pass_home
def confirm(home: Home, number: int, as_json: bool) -> None:
    """Say that an unconfirmed answer or note is yours."""
    questions = Questions(home)
    item = questions.confirm(number)
    _report(questions, item, as_json, f"confirmed: {item.answer}")


@dq.command()
@question_id
@json_option
@pass_home
def cancel(home: Home, number: int, as_json: bool) -> None:
    """Drop a question that still waits."""
    questions = Questions(home)
    _report(questions, questions.cancel(number), as_json, "cancelled")


@dq.command()
@question_id
@json_option
@pass_home
def undo(home: Home, number: int, as_json: bool) -> None:
    """Take back an answer, note or cancellation that nothing has read."""
    questions = Questions(home)
    _report(questions, questions.take_back(number), as_json, "taken back")


@dq.command(context_settings=WORDS)
@click.argument("session")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--corrects", metavar="ID", type=question_number, help="The answer that this note corrects.")
@json_option
@pass_home
def note(home: Home, session: str, words: tuple[str, ...], corrects: int | None, as_json: bool) -> None:
    """Send your own words to a session."""
    questions = Questions(home)
    item = questions.note(_known_session(home, session), _joined(words), corrects=corrects)
    _report(questions, item, as_json, f"waits for {item.session}")


@dq.command()
@question_id
@click.argument("session")
@json_option
@pass_home
def forward(home: Home, number: int, session: str, as_json: bool) -> None:
    """Send an answer to another session too."""
    questions = Questions(home)
    item = questions.forward(number, _known_session(home, session))
    _report(questions, item, as_json, f"waits for {item.session}")


def _known_session(home: Home, prefix: str) -> str:
    askers = (item.session for item in Questions(home).board().items)
    return Sessions(home).resolve(prefix, [CLI_SESSION, *askers])


def _report(questions: Questions, item: Item, as_json: bool, what: str, reader: str = "") -> None:
    corrections = []
    if reader:
        corrections = questions.corrections(item, reader=reader)
    questions.settle()
    # A repair may have had to give a new item another id.
    same = (stored for stored in questions.board(item.session).items if stored.identity == item.identity)
    item = next(same, item)
    if not reader:
        _wake(questions.home, item.session)
    if not as_json:
        say("\n".join([f"#{item.id} {what}", *(f"Correction: {answer_words(note)}" for note in corrections)]))
        return
    members = item_members(item)
    if corrections:
        members["corrections"] = [answer_words(note) for note in corrections]
    say_json(members)


def _wake(home: Home, session: str) -> None:
    """Only a live agent can be woken, and most askers are not worth the import."""
    if AgentRecords(home).get(session).state == IDLE:
        from cells.agent import Agents

        Agents(home).wake_waiting([session])


def _is_flag(word: str) -> bool:
    return word.startswith("--") and " " not in word


def _joined(words: tuple[str, ...]) -> str:
    flags = [word for word in words if _is_flag(word)]
    if flags and len(words) > 1:
        raise click.UsageError(f"no such option: {flags[0]} (quote the text if it is part of it)")
    return " ".join(words)


def _own_session() -> str:
    return os.environ.get("NODECODE_SESSION_ID", "").strip() or CLI_SESSION
