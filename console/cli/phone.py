"""`celldeck phone`."""

import asyncio
import sys
import textwrap

import click

from cells.home import Home, load_settings, require_operator
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import say, say_json
from console.views.collecting import collect_often
from console.views.doctor.phone import check
from console.views.phone_link import Link, PhoneFile
from console.views.settings.phone import PhoneSettings

MANUAL = """\
What has waited for a minute is sent to your phone through ntfy, as a notice with buttons.
It is off until you run setup. An open console does the sending; without one, keep `phone run` going."""

phone = Verbs("phone", help=MANUAL, short_help="Answer from a phone, through ntfy.")


@phone.command()
@json_option
@pass_home
def status(home: Home, as_json: bool) -> None:
    """Whether a phone is set up, and whether notices get out."""
    findings = list(check(home))
    if as_json:
        say_json([finding._asdict() for finding in findings])
    elif PhoneFile(home).link() is None:
        say("The phone is off. To turn it on: celldeck phone setup --server URL")
    else:
        for finding in findings:
            say(f"{finding.text[0].upper()}{finding.text[1:]}. {finding.mend}".rstrip())


@phone.command()
@click.option("--server", required=True, metavar="URL", help="Your ntfy server. There is no default.")
@click.option("--allow", is_flag=True, help="Let the phone allow a permission once, and approve a plan.")
@click.option(
    "--token",
    metavar="[TOKEN]",
    prompt=True,
    prompt_required=False,
    hide_input=True,
    help="The server's access token. With no value it is asked for, and - reads standard input.",
)
@json_option
@pass_home
def setup(home: Home, server: str, allow: bool, token: str | None, as_json: bool) -> None:
    """Make the topics, and show the address to subscribe to. This sends nothing."""
    after = load_settings(home, PhoneSettings).phone_after_seconds
    if token == "-":
        token = sys.stdin.readline()
    link = PhoneFile(home).set_up(server, allow=allow, token=token)
    if as_json:
        say_json({"url": link.url})
        return
    _show_code(link.url)
    say(f"Subscribe to this address in the ntfy app, and keep it secret:\n\n  {link.url}\n")
    for paragraph in _what_it_means(link, after):
        say(f"{textwrap.fill(paragraph, 78)}\n")
    if link.token:
        say("A button carries no token. If the server denies access by default, run there:\n")
        say(f"  ntfy access USER {link.topic} read-write")
        say(f"  ntfy access USER {link.reply_topic} read-write")
        say(f"  ntfy access everyone {link.reply_topic} write-only\n")
    say("Then try it: celldeck phone test")


@phone.command()
@click.option("--seconds", type=click.IntRange(1), default=120, show_default=True, help="How long to wait.")
@pass_home
def test(home: Home, seconds: int) -> None:
    """Send a notice, and wait for your tap on its button."""
    from console.phone.trial import try_link

    home.require_writable()
    require_operator(home)
    link = PhoneFile(home).required_link()
    asyncio.run(try_link(link, seconds, lambda: say("Sent. Tap the notice's button on the phone…")))
    say("The tap arrived.")


@phone.command()
@pass_home
def run(home: Home) -> None:
    """Send notices and take taps without a console, until Ctrl+C."""
    from console.phone.sender import send_until_signalled

    PhoneFile(home).required_link()
    collect_often()
    asyncio.run(send_until_signalled(home, say))


@phone.command()
@pass_home
def off(home: Home) -> None:
    """Forget the server, the topics, the token and every code."""
    if PhoneFile(home).forget():
        say("The phone is off, and no button works any more.")
        say("What was sent stays on the phone, and on the server until its cache expires.")
    else:
        say("The phone is off already.")


def _show_code(url: str) -> None:
    import segno

    lines = [tuple(line) for line in segno.make(url, error="L").matrix_iter(border=2)]
    lines.append((0,) * len(lines[0]))
    for upper, lower in zip(lines[::2], lines[1::2], strict=True):
        halves = "".join(" ▄▀█"[2 * top + bottom] for top, bottom in zip(upper, lower, strict=True))
        click.secho(halves, fg="black", bg="bright_white")  # a camera needs dark on light, in any theme


def _what_it_means(link: Link, after: int) -> list[str]:
    when = f"once something has waited for {after} s" if after else "as soon as something waits"
    readers = f"whoever runs {link.host}, anyone who learns the address (unless the server keeps them out)"
    if link.server.startswith("http:"):
        readers += ", anyone on the network between, since this is plain HTTP"
    paragraphs = [
        f"What leaves this machine: {when}, its project, branch and folder are sent, with the question and its "
        "options, the command, the edit, the plan, the error, or why an agent is stuck. Credentials are masked, "
        "but masking can miss one. None of it is encrypted end to end.",
        f"Who can read it: {readers}, and any push service that the server uses, such as Google's or Apple's. "
        "Whoever can read a notice can also press its buttons.",
    ]
    if link.allow:
        paragraphs.append(
            "The buttons answer questions, deny permissions, and ALLOW a permission once. So those readers can "
            "let an agent run what it has asked to. To end that, run setup again without --allow."
        )
    else:
        paragraphs.append(
            "The buttons answer questions and deny permissions. Only with --allow can they allow one."
        )
    if link.is_loopback:
        paragraphs.append(f"To a phone, {link.host} is the phone itself. Give an address that it can reach.")
    return paragraphs
