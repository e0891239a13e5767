"""The link to the phone: an ntfy server and two topics. It is kept in the private folder, with what was sent."""

import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from cells.home import (
    BOM,
    BadInput,
    DamagedFile,
    Home,
    NotFound,
    host_of,
    private_document,
    require_operator,
    revive,
)

SERVER = r"https?://(?:[a-z0-9_.-]{1,200}|\[[0-9a-f:.]{2,45}\])(?::(?P<port>[0-9]{1,5}))?"
LOOPBACK = r"(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?"


@dataclass(frozen=True)
class Link:
    server: str = ""
    topic: str = field(default="", repr=False)  # the phone subscribes to this one
    reply_topic: str = field(default="", repr=False)  # the buttons post to this one
    token: str = field(default="", repr=False)
    allow: bool = False

    @property
    def url(self) -> str:
        return f"{self.server}/{self.topic}"

    @property
    def reply_url(self) -> str:
        return f"{self.server}/{self.reply_topic}"

    @property
    def host(self) -> str:
        return host_of(self.server)

    @property
    def is_loopback(self) -> bool:
        return bool(re.fullmatch(LOOPBACK, self.host))


class PhoneFile:
    def __init__(self, home: Home):
        self._home = home
        self._document = private_document(home, "phone.json")
        self.path = self._document.path

    def link(self) -> Link | None:
        """None while the phone is off."""
        members = self._document.load()
        if "topic" not in members:
            return None
        link = revive(Link, members, self.path)
        if not (re.fullmatch(SERVER, link.server) and link.topic and link.reply_topic):
            raise DamagedFile(f"{self.path} lacks a server or a topic: run celldeck phone setup again")
        return link

    def required_link(self) -> Link:
        link = self.link()
        if link is None:
            raise NotFound("no phone is set up: celldeck phone setup --server URL")
        return link

    def set_up(self, server: str, *, allow: bool = False, token: str | None = None) -> Link:
        """With the same server as before, the topics stay, and so does the token unless one is given."""
        self._home.require_writable()
        require_operator(self._home)
        server = _checked_server(server)
        if token is not None:
            token = _checked_token(token)
        earlier = None
        with suppress(DamagedFile):
            earlier = self.link()
        if earlier is None or earlier.server != server:
            self._document.remove()
            earlier = Link(server, _new_topic(), _new_topic())
        if token is None:
            token = earlier.token
        link = Link(server, earlier.topic, earlier.reply_topic, token, allow)
        self._document.edit(lambda members: members.update(asdict(link), trouble=""))
        return link

    def forget(self) -> bool:
        """False if there was nothing to forget."""
        self._home.require_writable()
        require_operator(self._home)
        if not self.path.exists():
            return False
        self._document.remove()
        return True

    def progress(self) -> dict[str, Any]:
        """What `keep` was given."""
        return self._document.load()

    def keep(self, link: Link, **progress: Any) -> None:
        """Store the sender's members beside the link, unless the link has been forgotten or replaced."""

        def change(members: dict[str, Any]) -> None:
            if members.get("topic") == link.topic:
                members.update(progress)

        self._document.edit(change)


def _new_topic() -> str:
    return f"celldeck-{secrets.token_hex(16)}"


def _checked_server(typed: str) -> str:
    """A path is refused: ntfy would take it for a topic, and show our own topics to all who read that one."""
    server = typed.strip().rstrip("/").lower()
    if "@" in server:
        raise BadInput("every button shows the server's address: leave the password out, and use --token")
    if "://" not in server:
        server = f"https://{server}"
    match = re.fullmatch(SERVER, server)
    if not match or not 0 < int(match["port"] or 443) < 65536:
        raise BadInput(
            "--server takes the server's address alone, with no topic, such as https://ntfy.example.org"
        )
    return server


def _checked_token(typed: str) -> str:
    token = typed.removeprefix(BOM).strip()
    if not re.fullmatch(r"[!-~]{1,500}", token):
        raise BadInput("the token is empty, or is not one word of ASCII: ntfy's tokens start with tk_")
    return token
