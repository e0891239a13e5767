"""`celldeck mcp`: the tools, on the official SDK."""

import asyncio
import os
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from cells import delx, fleet, governor, nachos, questions
from cells.agent.session import Session
from cells.agent.tool_names import SERVER, SESSION_ARGUMENT, SUBAGENT_ARGUMENT
from cells.agent.tools import Toolbox
from cells.home import Home, Refusal
from cells.home.projects import find_project
from cells.home.sessions import WORKING, SessionRecord, Sessions
from cells.home.settings import CellSettings, load_settings
from cells.home.text import digest, one_line

MANIFEST_BYTES = 6000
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
        self._sessions: dict[str, Session] = {}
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
            async with stdio_server() as (reader, writer):
                await self.server.run(reader, writer, self.server.create_initialization_options())
        finally:
            if session := self._sessions.get(self._own_session):
                session.end()  # nothing can use that id again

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
        bound, subagent = (
            str(arguments.pop(SESSION_ARGUMENT, None) or "").strip(),
            arguments.pop(SUBAGENT_ARGUMENT, False),
        )
        session, failed = None, False
        try:
            session = self._session(context, bound)
            texts = [
                await self._toolbox.call(
                    params.name, arguments, self._record(context, session, bound), subagent=bool(subagent)
                )
            ]
        except Refusal as refusal:
            texts, failed = [str(refusal)], True
        if session and not bound:  # no hook is there to hand the answers over
            texts.append(await asyncio.to_thread(session.answers))
        return types.CallToolResult(
            content=[types.TextContent(text=text) for text in texts if text], is_error=failed
        )

    def _session(self, context: Context, bound: str) -> Session:
        headers = context.request.headers if self._remote and context.request else {}
        details = context.session.client_params
        client = one_line(details.client_info.name, 40) if details else "mcp"
        name = (
            bound or str((context.meta or {}).get("sessionId") or "").strip() or headers.get(SESSION_HEADER)
        )
        if self._remote and not name:
            name = f"mcp-{digest(headers.get('mcp-session-id') or os.urandom(8))[:8]}"
        name = name or os.environ.get("CLAUDE_CODE_SESSION_ID", "").strip() or self._own_session
        if name not in self._sessions:
            self._sessions[name] = Session(name, self._home, client=client, cap=MANIFEST_BYTES * 2)
        return self._sessions[name]

    def _record(self, context: Context, session: Session, bound: str) -> SessionRecord:
        if self._remote:
            project = (
                one_line(context.request.headers.get(PROJECT_HEADER, ""), 100) if context.request else ""
            )
            return Sessions(self._home).record(session.id, client="mcp", project=project, state=WORKING)
        known = Sessions(self._home).of([session.id])[session.id]
        if bound and known.folder:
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
        if (name := params.uri.removeprefix("celldeck://manual/")) not in cells:
            raise MCPError(types.INVALID_PARAMS, f"there are manuals for: {', '.join(cells)}")
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, text=cells[name][0], mime_type="text/plain")]
        )
