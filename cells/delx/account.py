"""What the config says of the service: the mode, the address and the credential."""

from contextlib import suppress
from dataclasses import dataclass

from cells.delx.capsules import LOCAL
from cells.delx.consent import tools_are_held
from cells.delx.settings import CapsuleSettings, DelxSettings
from cells.home import Home, Refusal
from cells.home.secrets import read_token
from cells.home.settings import active_settings, load_settings, read_config
from cells.home.text import host_of


@dataclass(frozen=True)
class Status:
    """Holds no credential. `held`: agents' tools keep everything in the home until the operator allows more."""

    hosted: bool
    endpoint: str
    agent: str
    session: str
    has_token: bool
    held: bool = False

    @property
    def mode(self) -> str:
        return "hosted" if self.hosted else "local"

    @property
    def host(self) -> str:
        return host_of(self.endpoint)

    @property
    def is_registered(self) -> bool:
        return bool(self.agent and self.has_token)

    @property
    def sends(self) -> str:
        if self.hosted:
            return f"Capsules, remembered lines and triage go to {self.host}."
        return f"Capsules stay in this home. Only your own triage or registration goes to {self.host}."

    @property
    def next_step(self) -> str:
        if not self.hosted:
            return "Nothing to set. To use the hosted service: celldeck delx register"
        if not self.is_registered:
            return "There is no agent credential yet: celldeck delx register"
        if self.held:
            return f"Agents' capsules stay here until you let them go to {self.host} unasked: celldeck delx allow"
        if not self.session:
            return "Nothing to set: the first write opens a session."
        return "Nothing to set."


def is_hosted(home: Home) -> bool:
    """Whether the user has opted in to sending capsules away."""
    active_settings(home, DelxSettings)
    opted_in = isinstance(read_config(home).get("delx"), dict)
    return opted_in and load_settings(home, CapsuleSettings).capsules != LOCAL


def read_status(home: Home) -> Status:
    settings = active_settings(home, DelxSettings)
    host = host_of(settings.endpoint)
    hosted = is_hosted(home)
    has_token = False
    with suppress(Refusal):
        has_token = bool(token_of(home, settings))
    return Status(
        hosted=hosted,
        endpoint=f"https://{host}/{_path_of(settings.endpoint)}",
        agent=settings.agent_id,
        session=settings.session_id,
        has_token=has_token,
        held=hosted and tools_are_held(home, host),
    )


def token_of(home: Home, settings: DelxSettings) -> str:
    """The inline token, else the token file's, else ""."""
    if settings.agent_token or not settings.agent_token_file:
        return settings.agent_token.strip()
    # Were a link in the home followed, an agent could have any file's first line sent as the token.
    return read_token(home.resolve(settings.agent_token_file), home=home)


def _path_of(endpoint: str) -> str:
    """Without the query, which may hold a credential."""
    host_and_path = endpoint.partition("://")[2].partition("?")[0]
    return host_and_path.partition("/")[2]
