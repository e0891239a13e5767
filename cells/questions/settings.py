from dataclasses import dataclass
from typing import ClassVar

from cells.home.settings import CellSettings, setting


@dataclass(frozen=True)
class QuestionSettings(CellSettings):
    section: ClassVar[str] = "deferred-questions"

    expires_hours: int = setting(72, "How long a question stands when its asker names no expiry.", ge=1)
    max_options: int = setting(24, "The most options that one question may offer.", ge=1)
    retention_days: int = setting(30, "How long finished questions stay in the ledger.", ge=0)
    deliver_in_round: bool = setting(True, "Hand answers over unasked, at the agent's next turn.")
