"""`celldeck mcp`: the tools, on the official SDK."""

import asyncio
import functools
import os
from contextlib import ExitStack, suppress
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from cells import delx, fleet, governor, nachos, questions
from cells.agent.serving.event_server import EventServer
from cells.agent.serving.mcp_reply import SCOPE_KEY
from cells.agent.session import Session
from cells.agent.tool_names import SERVER, SESSION_ARGUMENT, SUBAGENT_ARGUMENT
from cells.agent.tools import Toolbox
from cells.home import Home, Refusal
from cells.home.processes import starter
from cells.home.projects import find_project
from cells.home.sessions import WORKING, SessionRecord, Sessions
from cells.home.settings import CellSettings, load_settings
from cells.home.text import digest, one_line

MANIFEST_BYTES = 6000
SESSIONS_KEPT = 32
SESSION_HEADER, PROJECT_HEADER = "x-celldeck-session", "x-celldeck-project"

# By cell: its settings, its manual, and what the instructions say of it.
CELLS: dict[str, tuple[type[CellSettings], str, str]] = {
    "questions": (
        questions.QuestionSettings,
        questions.MANUAL,
        "deferred_questions asks the operator without blocking you; the answer arrives by itself later, "
        "headed [deferred answers: N], as do the operator's notes.",
    ),
    "memory": (
        nachos.NachosSettings,
        nachos.MANUAL,
        "nachos_memory_put keeps what later sessions should know. nachos_memory_recall reads an entry, "
        "and with no arguments lists them all.",
    ),
    "governor": (
        governor.GovernorSettings,
        governor.MANUAL,
        "Text headed [escalation governor: …] means that you are measurably stuck, and names the way out.",
    ),
    "fleet": (fleet.FleetSettings, fleet.MANUAL, "fleet_news reports only what is new in a watched tool."),
    "delx": (
        delx.DelxSettings,
        delx.MANUAL,
        "delx_seal leaves a handoff before your context goes, and delx_resume reads the last one.",
    ),
}

Context = ServerRequestContext[Any, Any]


class CelldeckServer:
    """With `hooked`, a hook gives the manifest, so the instructions need not. `remote` clients have no folder here."""

    def __init__(self, home: Home, *, hooked: bool = False, remote: bool = False):
        self._home, self._hooked, self._remote = home, hooked, remote
        self._toolbox = Toolbox(home)
        self._own_session = f"mcp-{os.urandom(4).hex()}"
        self._own_session_used = False
        # A session's state is on disk, so dropping the object costs only its parse of the files.
        self._session_named = functools.lru_cache(SESSIONS_KEPT)(self._new_session)
        self.server: Server[Any] = Server(
            SERVER,
            version=version("celldeck"),
            instructions=self._instructions(),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_manuals,
            on_read_resource=self._read_manual,
        )

    def refresh_instructions(self) -> None:
        self.server.instructions = self._instructions()

    async def serve_stdio(self) -> None:
        try:
            with ExitStack() as serving:
                if self._hooked and not self._home.read_only:
                    serving.enter_context(EventServer(self._home, starter()).running())
                async with stdio_server() as (reader, writer):
                    await self.server.run(reader, writer, self.server.create_initialization_options())
        finally:
            if self._own_session_used:
                Session(self._own_session, self._home, client="mcp").end()  # nothing can use that id again

    def _cells(self) -> dict[str, tuple[str, str]]:
        cells = {}
        for name, (settings, manual, hint) in CELLS.items():
            with suppress(Refusal):
                if load_settings(self._home, settings).enabled:
                    cells[name] = manual, hint
        return cells

    def _instructions(self) -> str:
        lines = [
            "An operator supervises this session through celldeck.",
            *(hint for _, hint in self._cells().values()),
        ]
        lines.append("Each cell's manual is a resource: celldeck://manual/NAME.")
        with suppress(Refusal):
            if not self._hooked:
                project = "" if self._remote else find_project(self._home, ".").name
                lines.append(self._toolbox.memory.within(project).manifest(cap=MANIFEST_BYTES))
        return "\n".join(lines).strip()

    async def _list_tools(self, context: Context, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    **tool.definition(), annotations=types.ToolAnnotations(read_only_hint=tool.READ_ONLY)
                )
                for tool in self._toolbox.offered()
            ]
        )

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = dict(params.arguments or {})
        bound = str(arguments.pop(SESSION_ARGUMENT, None) or "").strip()
        subagent = bool(arguments.pop(SUBAGENT_ARGUMENT, False))
        session, failed = None, False
        try:
            session = self._session(context, bound)
            record = await asyncio.to_thread(self._record, context, session, bound)
            texts = [await self._toolbox.call(params.name, arguments, record, subagent=subagent)]
        except Refusal as refusal:
            texts, failed = [str(refusal)], True
        if session and not bound:  # no hook is there to hand the answers over
            if self._remote and context.request:
                context.request.scope[SCOPE_KEY].reader = session.id
            else:
                texts.append(await asyncio.to_thread(session.answers))
        return types.CallToolResult(
            content=[types.TextContent(text=text) for text in texts if text], is_error=failed
        )

    def _session(self, context: Context, bound: str) -> Session:
        client = "mcp"
        if context.session.client_params:
            client = one_line(context.session.client_params.client_info.name, 40)
        name = bound or str((context.meta or {}).get("sessionId") or "").strip() or self._unnamed(context)
        if name == self._own_session:
            self._own_session_used = True
        return self._session_named(name, client)

    def _unnamed(self, context: Context) -> str:
        """The session of a call that names none."""
        if not self._remote:
            return os.environ.get("CLAUDE_CODE_SESSION_ID", "").strip() or self._own_session
        connection = _header(context, "mcp-session-id") or os.urandom(8)
        return _header(context, SESSION_HEADER) or f"mcp-{digest(connection)[:8]}"

    def _new_session(self, name: str, client: str) -> Session:
        return Session(name, self._home, client=client, cap=MANIFEST_BYTES * 2)

    def _record(self, context: Context, session: Session, bound: str) -> SessionRecord:
        if self._remote:
            project = one_line(_header(context, PROJECT_HEADER), 100)
            return Sessions(self._home).record(session.id, client="mcp", project=project, state=WORKING)
        known = Sessions(self._home).of([session.id])[session.id]
        if (bound or self._hooked) and known.folder:
            return known
        session.mark(WORKING)
        return session.record

    async def _list_manuals(self, context: Context, params: Any) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[
                types.Resource(
                    uri=f"celldeck://manual/{name}",
                    name=name,
                    description=manual.partition("\n")[0],
                    mime_type="text/plain",
                )
                for name, (manual, _) in self._cells().items()
            ]
        )

    async def _read_manual(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        cells = self._cells()
        name = params.uri.removeprefix("celldeck://manual/")
        if name not in cells:
            raise MCPError(types.INVALID_PARAMS, f"there are manuals for: {', '.join(cells)}")
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, text=cells[name][0], mime_type="text/plain")]
        )


def _header(context: Context, name: str) -> str:
    """Most clients send a header's text as UTF-8. Those in JavaScript send Latin-1, as the server reads it."""
    if context.request is None:
        return ""
    text: str = context.request.headers.get(name, "")
    with suppress(UnicodeDecodeError):
        return text.encode("latin-1").decode()
    return text
