from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from cells.agent.tools import delx, memory
from cells.agent.tools.fleet import FleetNews
from cells.agent.tools.questions import DeferredQuestions
from cells.agent.tools.tool import Caller, Tool
from cells.delx.verbs import ERROR
from cells.fleet import Fleet
from cells.home import BadInput, Home, NotFound, Refusal
from cells.home.sessions import SessionRecord
from cells.home.text import one_line
from cells.nachos import Memory
from cells.questions import Questions

TOOLS: dict[str, type[Tool]] = {
    tool.NAME: tool
    for tool in (
        DeferredQuestions,
        memory.Put,
        memory.Recall,
        memory.Remove,
        FleetNews,
        delx.Check,
        delx.Resume,
        delx.Remember,
        delx.Seal,
        delx.Close,
    )
}


class Toolbox:
    """Keep one for many calls: it keeps its parse of the files between them."""

    def __init__(self, home: Home):
        self.home = home
        self.memory = Memory(home)
        self._questions = Questions(home)
        self._fleet = Fleet(home)

    def offered(self) -> list[type[Tool]]:
        return [tool for tool in TOOLS.values() if self._offers(tool)]

    async def call(
        self, name: str, arguments: Mapping[str, Any], session: SessionRecord, *, subagent: bool = False
    ) -> str:
        if not (tool := TOOLS.get(name)) or not self._offers(tool):
            raise NotFound(
                f"there is no tool {one_line(name, 80)}: use {', '.join(t.NAME for t in self.offered())}"
            )
        try:
            request = tool.model_validate(
                {name: value for name, value in arguments.items() if value is not None}
            )
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            prefix = ERROR if name.startswith("delx_") else ""
            raise BadInput(
                f"{prefix}{one_line(faults, 500)}. {name} takes: {', '.join(tool.model_fields) or 'nothing'}"
            ) from None
        memory = self.memory.within(session.project)
        return await request.call(Caller(self.home, session, subagent, self._questions, memory, self._fleet))

    def _offers(self, tool: type[Tool]) -> bool:
        try:
            return tool.is_offered(self.home)
        except Refusal:
            return tool is not delx.Check  # calling it names the wrong setting; but nothing is sent in doubt
