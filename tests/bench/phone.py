"""How long a wait takes to reach the server and a tap to reach the ledger, and what a sender costs while idle.

CELLDECK_NTFY=FOLDER python -m tests.bench.phone    (tests/console/phone/run-ntfy installs the server)
"""

import os
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from cells.home import Home
from cells.questions import Questions
from console.views.phone_link import PhoneFile
from tests.support import CELLDECK, configure
from tests.support.ntfy import Phone, RealNtfy, labels

ROUNDS = 9
IDLE_SECONDS = 10


@contextmanager
def sender_of(home):
    with subprocess.Popen([CELLDECK, "--home", home.root, "phone", "run"], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def milliseconds_until(check):
    began = time.perf_counter()
    while not check():
        time.sleep(0.003)
    return 1000 * (time.perf_counter() - began)


def measure(home, server, backlog):
    configure(home, {"celldeck": {"phone_after_seconds": 0}})
    phone, questions = Phone(PhoneFile(home).set_up(server.url).url), Questions(home)
    for number in range(backlog):
        questions.ask(f"Old question {number}?", session=f"s{number % 50}", options=["Now", "Later"])
    outward, back = [], []
    with sender_of(home) as sender:
        time.sleep(1)
        before = sum(sender.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        share = (sum(sender.cpu_times()[:2]) - before) / IDLE_SECONDS
        for number in range(ROUNDS):
            time.sleep(number / 17)  # so that the rounds do not fall in step with the sender's looks
            item = questions.ask(f"Ship {number}?", session="s", options=["Yes", "No"])
            outward.append(
                milliseconds_until(lambda: labels(phone.notices[-1] if phone.events else {}) == ["Yes", "No"])
            )
            notice = phone.notices[-1]
            phone.tap(notice, "Yes")
            back.append(milliseconds_until(lambda item=item: questions.get(item.id).answer))
            phone.showing(f"You chose: Yes\n\n{item.question}")
        print(
            f"{backlog:5} other questions: to the server {statistics.median(outward):4.0f} ms, "
            f"a tap to the ledger {statistics.median(back):4.0f} ms, "
            f"idle {share:.1%} of a core and {sender.memory_info().rss >> 20} MB"
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        server = RealNtfy(Path(folder)).start()
        try:
            for backlog in (0, 500):
                measure(Home(Path(folder, f"home-{backlog}")), server, backlog)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
