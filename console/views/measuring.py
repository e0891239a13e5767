"""How much room text takes. The commands do without this, because its import is slow."""

import math
from collections.abc import Sequence

from rich.cells import cell_len

from console.views.lines import Line


def cells_of(line: Line) -> int:
    return sum(cell_len(span.text) for span in line)


def height_of(lines: Sequence[Line], width: int) -> int:
    """About how many lines they take once they are wrapped."""
    return sum(math.ceil(cells_of(line) / max(width, 1)) for line in lines)
