"""How many runs trip, by source and outcome: python -m tests.bench.governor RUNS.jsonl"""

import json
import sys
from collections import Counter
from pathlib import Path

from cells.governor import CycleSettings, GovernorSettings, Limits
from cells.governor.replay import replay


def main(path):
    runs = [json.loads(line) for line in path.read_text().splitlines()]
    total, tripped = Counter(), Counter()
    for run, result in zip(runs, replay(path, Limits(GovernorSettings(), CycleSettings())), strict=True):
        for source in (run["source"], "all"):
            total[source, run["outcome"]] += 1
            tripped[source, run["outcome"]] += result.tripped
    for source in sorted({source for source, _ in total}):
        figures = (f"{tripped[source, end]} of {total[source, end]} {end}" for end in ("success", "failure"))
        print(f"{source:40} {', '.join(figures)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
