"""What a tool is: a pydantic model of its arguments, whose docstring the model reads."""

import asyncio
import inspect
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from cells.fleet import Fleet
from cells.home import Home
from cells.home.sessions import SessionRecord
from cells.home.settings import CellSettings, load_settings
from cells.nachos import Memory
from cells.questions import Questions


@dataclass(frozen=True)
class Caller:
    home: Home
    session: SessionRecord
    subagent: bool
    questions: Questions
    memory: Memory
    fleet: Fleet


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    NAME: ClassVar[str]
    CELL: ClassVar[type[CellSettings]]
    READ_ONLY: ClassVar[bool] = False

    async def call(self, caller: Caller) -> str:
        """A tool that calls a service overrides this, so that it can be cancelled."""
        return await asyncio.to_thread(self.run, caller)

    def run(self, caller: Caller) -> str:
        raise NotImplementedError

    @classmethod
    def is_offered(cls, home: Home) -> bool:
        return load_settings(home, cls.CELL).enabled

    @classmethod
    def definition(cls) -> dict[str, Any]:
        generated = cls.model_json_schema()
        # Left open to more members, because a hook adds the session after the model has spoken.
        schema = {
            "type": "object",
            "properties": {name: _plain(p) for name, p in generated["properties"].items()},
        }
        if "required" in generated:
            schema["required"] = generated["required"]
        return {
            "name": cls.NAME,
            "description": " ".join(inspect.cleandoc(cls.__doc__ or "").split()),
            "input_schema": schema,
        }


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """Without titles and "or null", which cost tokens and which some clients cannot read."""
    merged = {**schema.get("anyOf", [{}])[0], **schema}
    return {
        name: value
        for name, value in merged.items()
        if name not in ("anyOf", "title") and value not in (None, "", [])
    }
