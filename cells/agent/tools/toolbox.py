"""The list of tools, and calling one by its name."""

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
        tool = TOOLS.get(name)
        if tool is None or not self._offers(tool):
            names = ", ".join(offered.NAME for offered in self.offered())
            raise NotFound(f"there is no tool {one_line(name, 80)}: use {names}")
        request = _validated(tool, arguments)
        memory = self.memory.within(session.project)
        return await request.call(Caller(self.home, session, subagent, self._questions, memory, self._fleet))

    def _offers(self, tool: type[Tool]) -> bool:
        try:
            return tool.is_offered(self.home)
        except Refusal:
            return tool is not delx.Check  # calling it names the wrong setting; but nothing is sent in doubt


def _validated(tool: type[Tool], arguments: Mapping[str, Any]) -> Tool:
    """Raises `BadInput` with what the model needs to repair its call. A null argument counts as not given."""
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        return tool.model_validate(given)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]]
    takes = ", ".join(tool.model_fields) or "nothing"
    message = f"{one_line('; '.join(faults), 500)}. {tool.NAME} takes: {takes}"
    if tool.NAME.startswith("delx_"):
        message = ERROR + message
    raise BadInput(message)
