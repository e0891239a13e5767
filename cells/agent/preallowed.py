"""Which of our tools a client may run without a permission prompt."""

from contextlib import suppress

from cells.agent.tool_names import DELX_HOME_TOOLS, LOCAL_TOOLS
from cells.delx import Delx, consent
from cells.home import Home, Refusal


def tools_to_preallow(home: Home) -> tuple[str, ...]:
    """Those that touch only the home. The Delx tools are among them only in local mode."""
    with suppress(Refusal):
        if not Delx(home).hosted:
            return (*LOCAL_TOOLS, *DELX_HOME_TOOLS)
    return LOCAL_TOOLS


def note_preallowed(home: Home) -> None:
    """Call before writing a client's settings. Should the config later turn hosted, the tools then hold back."""
    home.require_writable()
    if tools_to_preallow(home) != LOCAL_TOOLS:
        consent.note_preallowed()
