"""Which server a watch calls and with what credentials: for the call itself, and in words for the operator."""

import os
import re
import shlex
from dataclasses import replace

from cells.fleet.definition import Definition, literal, reference
from cells.fleet.settings import FleetSettings
from cells.fleet.watches import Watch
from cells.home import BadConfig, Conflict, Home
from cells.home.jsontext import dump_json
from cells.home.masking import MASK, mask
from cells.home.secrets import read_token
from cells.home.text import duration, host_of, one_line

# A word with one of these may be code, and masking a part of it could hide what it does.
_MAY_BE_CODE = r"[;|&$`(){}<>\n]"


def token_variable(watch: Watch, settings: FleetSettings) -> str:
    """A watch with its own server never gets the configured server's token."""
    if watch.has_own_access:
        return watch.token_env
    return settings.token_env


def needed_variables(watch: Watch, settings: FleetSettings) -> set[str]:
    """The variables that a call of the watch reads from its environment."""
    names = {token_variable(watch, settings)} - {""}
    if watch.definition:
        names |= _own_definition(watch, watch.definition).referred_variables()
    return names


def ready_definition(home: Home, watch: Watch, settings: FleetSettings) -> Definition:
    """The watch's server, with its variables and its token filled in.

    Every call comes through here, so nothing that is unconfirmed chooses a program, a file or an address.
    """
    if watch.is_held:
        raise Conflict(
            f"{watch.name} waits for the operator, because {watch.unconfirmed}: "
            f"celldeck fleet confirm {watch.name}"
        )
    definition = _definition(watch, settings)
    if watch.token_file:
        token = literal(read_token(home.resolve(watch.token_file), home=home))
        definition = _with_bearer(definition, token)
    variable = token_variable(watch, settings)
    if variable and definition.command:
        definition = replace(definition, variables={**definition.variables, variable: reference(variable)})
    elif variable:
        definition = _with_bearer(definition, reference(variable))
    return definition.resolved(os.environ)


def server_label(watch: Watch) -> str:
    """A few words for the watch's own server, which hold no credential. Empty for the configured one."""
    if watch.definition and not watch.pin:
        return f"stdio {os.path.basename(watch.definition.command[0])}"
    return watch.source or host_of(watch.server)


def describe(home: Home, watch: Watch, settings: FleetSettings) -> list[tuple[str, str]]:
    """What the watch runs, or sends where, as labelled lines. This is what the operator confirms."""
    lines = []
    if watch.pin:
        lines.append(("Server", watch.source))
    if watch.definition or watch.server or settings.server_url:
        lines += _describe_server(_definition(watch, settings))
    if watch.token_file:
        lines.append(("Sends", f"the first line of {home.resolve(watch.token_file)}, as its token"))
    variable = token_variable(watch, settings)
    if variable:
        lines.append(("Sends", f"the variable {variable}, as its token"))
    if watch.tool:
        lines.append(("Calls", f"{watch.tool} {dump_json(watch.arguments or {}).decode()}"))
        lines.append(("Trust", "the tool is called even if its server says that it changes things"))
    if watch.preview_seconds:
        lines.append(("Previews", f"every {duration(watch.preview_seconds)}, while a console is open"))
    return [(label, one_line(text)) for label, text in lines]


def _definition(watch: Watch, settings: FleetSettings) -> Definition:
    if watch.definition:
        return _own_definition(watch, watch.definition)
    url = watch.server or settings.server_url
    if not url:
        raise BadConfig(
            "no MCP server is set: give --from, --stdio or --server, "
            "or run celldeck config set fleet-policy.server_url URL"
        )
    return Definition(url=literal(url))


def _own_definition(watch: Watch, definition: Definition) -> Definition:
    """The watch's own token replaces the one in the definition, whose variable cron may not have."""
    if not (watch.token_file or watch.token_env):
        return definition
    headers = {name: value for name, value in definition.headers.items() if name.lower() != "authorization"}
    return replace(definition, headers=headers)


def _with_bearer(definition: Definition, token: str) -> Definition:
    return replace(definition, headers={**definition.headers, "authorization": f"Bearer {token}"})


def _describe_server(definition: Definition) -> list[tuple[str, str]]:
    definition = definition.rewritten(lambda text: text.replace("$$", "$"))
    if definition.command:
        lines = [("Runs", _shown_command(definition.command)), ("In", definition.folder)]
        for name, value in definition.variables.items():
            lines.append(("With", _shown_word(f"{name}={value}")))
        return lines
    lines = [("Address", _shown_address(definition.url))]
    for name, value in definition.headers.items():
        if "${" not in value:
            value = MASK
        lines.append(("Sends", f"the header {name}: {value}"))
    return lines


def _shown_address(url: str) -> str:
    """The host is never masked: it is what the operator must judge."""
    parts = re.fullmatch(r"(?s)(.*?://)([^/?#]*)(.*)", url)
    if not parts:
        return url
    scheme, _, rest = parts.groups()
    if "${" not in rest:
        rest = mask(rest)
    return f"{scheme}{host_of(url)}{rest}"


def _shown_command(command: tuple[str, ...]) -> str:
    if any(re.search(_MAY_BE_CODE, word) for word in command):
        return shlex.join(_shown_word(word) for word in command)
    return mask(shlex.join(command))


def _shown_word(word: str) -> str:
    if re.search(_MAY_BE_CODE, word):
        return word
    return mask(word)
