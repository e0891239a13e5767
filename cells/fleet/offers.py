"""A server's tools, as the operator chooses among them. No I/O."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cells.home.errors import NotFound
from cells.home.text import one_line


class Argument(NamedTuple):
    name: str
    type: str
    required: bool
    description: str


class Offer(NamedTuple):
    """A tool. It `changes_things` only if its server says so."""

    name: str
    description: str
    arguments: tuple[Argument, ...]
    changes_things: bool

    @property
    def takes(self) -> str:
        """Such as `path: string, [head: number]`."""
        words = []
        for argument in self.arguments:
            word = f"{argument.name}: {argument.type}"
            words.append(word if argument.required else f"[{word}]")
        return ", ".join(words) or "no arguments"

    def warnings(self, given: dict[str, Any]) -> list[str]:
        """What the operator should know before watching this tool with these arguments."""
        warnings = []
        if self.changes_things:
            warnings.append(f"its server says that {self.name} changes things, and each check will call it")
        lacking = [
            argument.name for argument in self.arguments if argument.required and argument.name not in given
        ]
        if lacking:
            warnings.append(f"{self.name} needs a value for {', '.join(lacking)} in its arguments")
        return warnings


def arguments_of(schema: dict[str, Any]) -> tuple[Argument, ...]:
    properties, required = schema.get("properties"), schema.get("required")
    if not isinstance(properties, dict):
        return ()
    if not isinstance(required, list):
        required = []
    arguments = []
    for name, rules in properties.items():
        if not isinstance(rules, dict):
            rules = {}
        description = one_line(str(rules.get("description") or ""))
        arguments.append(Argument(name, _type_of(rules), name in required, description))
    return tuple(arguments)


def offer_named(name: str, offers: Sequence[Offer]) -> Offer:
    """Refuses a tool that the server does not have, and names the near ones."""
    for offer in offers:
        if offer.name == name:
            return offer
    missing = f"the server has no tool {one_line(name, 80)}"
    near = near_names(name, [offer.name for offer in offers])
    if near:
        raise NotFound(f"{missing}: did you mean {one_line(' or '.join(near), 300)}?")
    readers = ", ".join(offer.name for offer in offers if not offer.changes_things)
    raise NotFound(f"{missing}; it can read with: {one_line(readers, 300) or 'nothing'}")


def near_names(name: str, names: Sequence[str]) -> list[str]:
    import difflib

    wanted = name.casefold()[:200]
    by_folded = {known.casefold(): known for known in names}
    near = difflib.get_close_matches(wanted, by_folded, n=3, cutoff=0.7)
    near += [folded for folded in by_folded if wanted in folded and folded not in near]
    return [by_folded[folded] for folded in near[:5]]


def _type_of(rules: dict[str, Any]) -> str:
    if isinstance(rules.get("enum"), list):
        return one_line("|".join(map(str, rules["enum"])), 60)
    kinds = rules.get("type")
    if isinstance(kinds, str):
        return kinds
    if isinstance(rules.get("anyOf"), list):
        kinds = [choice.get("type") for choice in rules["anyOf"] if isinstance(choice, dict)]
    if not isinstance(kinds, list):
        return "any"
    return "|".join(str(kind) for kind in kinds if kind not in (None, "null")) or "any"
