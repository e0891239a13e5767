from dataclasses import dataclass
from typing import ClassVar, Literal

from cells.home.settings import CellSettings, Settings, setting

Ranker = Literal["bm25", "tfidf"]


@dataclass(frozen=True)
class NachosSettings(CellSettings):
    section: ClassVar[str] = "nachos"

    store_file: str = setting("", "Absolute, under ~/, or under the home. Empty means nachos/memory.md.")
    prefetch_top_n: int = setting(5, "How many entries one prompt may have inlined.", ge=1)
    prefetch_chars: int = setting(1500, "What the inlined entries may spend, with their heading.", ge=0)
    manifest_chars: int = setting(1200, "Past this, the manifest's summaries shorten. Entries stay.", ge=0)


@dataclass(frozen=True)
class RankerSettings(Settings):
    ranker: Ranker = setting("bm25", "What picks the entries to inline: bm25, or Nodecode's tfidf.")
