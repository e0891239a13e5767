"""The long form of tests/end_to_end/test_nothing_is_lost.py: python -m tests.bench.stress [SEEDS]"""

import sys
from pathlib import Path

from cells.home import files
from tests.bench.drivers import scratch_folder
from tests.end_to_end import stress

if __name__ == "__main__":
    files.QUIET_SECONDS = 0  # this writer never leaves the memory alone for as long as we wait for an editor
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 2):
        with scratch_folder() as scratch:
            lost, at_stake = stress.beside_nodecode(Path(scratch, "a"), 3000, stall=0.5, seed=seed)
            print(f"seed {seed}: 3,000 operations beside a stalling writer lost {lost} of {at_stake}")
            print(f"  8 writers, 100 rounds each: {stress.writers_at_once(Path(scratch, 'b'), 8, 100)}")
            print(
                f"  500 kills, all files whole; {stress.kills(Path(scratch, 'c'), 500, seed)} found a write half done"
            )
