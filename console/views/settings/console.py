"""The console's own members of the `celldeck` section."""

from dataclasses import dataclass

from cells.home import Settings, setting


@dataclass(frozen=True)
class ConsoleSettings(Settings):
    theme: str = setting("celldeck", "The console's theme. Choosing one in the palette stores it here.")
    keys: dict[str, str] = setting(
        {},
        "Other keys for actions, by the ids that the help lists.",
        must='map ids to keys, such as {"questions.write": "i"}',
    )
