"""What every hook event pays to learn whether an answer waits: python -m tests.bench.questions"""

import json
import os
import tempfile
import time
import timeit
from pathlib import Path

from cells.home import Home
from cells.questions import Item, Questions


def microseconds_to_ask_what_is_due(folder, size):
    questions = Questions(Home(Path(folder, str(size))))
    items = [
        Item(number, f"key-{number}", "Which?", session=f"s-{number % 500}", expires_at=2**32).members()
        for number in range(1, size + 1)
    ]
    questions.path.parent.mkdir(parents=True)
    questions.path.write_text(json.dumps({"version": 1, "items": items}))
    time.sleep(0.1)
    runs = timeit.repeat(lambda: questions.due("s-1"), timer=time.process_time, number=1000, repeat=5)
    return min(runs) * 1000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        for size in (10, 10_000):
            print(f"due, warm, {size:,} items: {microseconds_to_ask_what_is_due(folder, size):.0f} µs of CPU")
