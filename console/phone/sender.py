"""Carries the outbox's errands to the server, and the taps back. One process at a time does so for a home."""

import asyncio
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from cells.home import (
    PRIVATE,
    Busy,
    Home,
    Process,
    ServiceError,
    StorageError,
    explained,
    locked,
    log_fault,
    require_operator,
)
from console.phone.allowance import DAILY_ON_NTFY_SH, pause_after
from console.phone.ntfy import Ntfy, TurnedDown
from console.phone.outbox import Errand, Outbox
from console.views.phone_link import Link, PhoneFile

LOOK_SECONDS = 0.5
SLEPT_SECONDS = 5  # the wall clock gains this much on the monotonic one only while the machine sleeps
LASTING_SECONDS = 60
LONGEST_RETRY_AFTER = 3600

Tell = Callable[[str], object]


async def send_until_signalled(home: Home, tell: Tell) -> None:
    """Like `send`, as a process's whole job: Ctrl+C and SIGTERM end it in good order."""
    sending = asyncio.create_task(send(home, tell))
    for ending in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(ending, sending.cancel)
    with suppress(asyncio.CancelledError):
        await sending


async def send(home: Home, tell: Tell) -> None:
    """Send until the phone is turned off, or this is cancelled. While another process sends, stand by."""
    home.require_writable()
    require_operator(home)
    file = PhoneFile(home)
    is_standing_by = False
    with ExitStack() as held:
        while file.link():
            with suppress(Busy):
                held.enter_context(locked(home, f"{PRIVATE}phone-sender", wait=0))
                break
            if not is_standing_by:
                tell("Another celldeck is sending. This one takes over when that one ends.")
            is_standing_by = True
            await asyncio.sleep(LOOK_SECONDS)
        while link := file.link():
            file.keep(link, sender=Process.find(os.getpid()), trouble="")
            tell(f"Sending through {link.host}.")
            await Sender(home, link, tell).run()
    tell("The phone was turned off.")


class Sender:
    def __init__(self, home: Home, link: Link, tell: Tell):
        self._home, self._link, self._tell = home, link, tell
        self._file = PhoneFile(home)
        self._ntfy = Ntfy(link)
        self._outbox = Outbox(home, link)
        self._taps: list[str] = []
        self._tapped = asyncio.Event()
        self._failures = 0
        self._failed_at = self._pause = 0.0
        self._troubles = {"allowance": "", "sending": "", "listening": "", "looking": ""}
        self._reported, self._reported_at = "", 0.0

    async def run(self) -> None:
        """Until the link changes."""
        listening = asyncio.create_task(self._listen())
        asleep = time.time() - time.monotonic()
        try:
            while self._file.link() == self._link:
                asleep, before = time.time() - time.monotonic(), asleep
                if asleep - before > SLEPT_SECONDS:  # the stream has died, and nothing will say so
                    listening.cancel()
                    listening = asyncio.create_task(self._listen())
                await self._whole_step()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._tapped.wait(), LOOK_SECONDS)
        finally:
            listening.cancel()
            await asyncio.wait([listening])

    def hear(self, text: str) -> None:
        code = text.strip()
        if code not in self._taps and self._outbox.knows(code):
            self._taps.append(code)
            self._tapped.set()

    async def step(self) -> None:
        """Look once, and send what is due. A fault is reported, and the next step tries again."""
        self._tapped.clear()
        taps = list(self._taps)
        try:
            postponed = await asyncio.to_thread(self._outbox.look, taps)
            self._taps[: len(taps)] = postponed
            while self._may_send() and (errand := await asyncio.to_thread(self._outbox.next_errand)):
                await self._deliver(errand)
            self._troubles["looking"] = "; ".join(self._outbox.unread)
        except Exception as error:  # noqa: BLE001
            self._troubles["looking"] = explained(error)
        with suppress(StorageError):
            await asyncio.to_thread(self._report)

    async def _whole_step(self) -> None:
        """A step outlasts a cancellation, or the next sender would repeat what this one had half done."""
        step = asyncio.create_task(self.step())
        try:
            await asyncio.shield(step)
        finally:
            await asyncio.wait([step])

    def _may_send(self) -> bool:
        now, allowance = self._home.clock(), self._outbox.allowance
        self._troubles["allowance"] = ""
        if self._link.host == "ntfy.sh" and allowance.spent_today(now) >= DAILY_ON_NTFY_SH:
            self._troubles["allowance"] = "today's allowance on ntfy.sh is used up, until midnight UTC"
            return False
        is_paused = 0 <= now - self._failed_at < self._pause
        return allowance.has_room(now) and not is_paused and not self._tapped.is_set()

    async def _deliver(self, errand: Errand) -> None:
        try:
            if errand.message:
                await self._ntfy.publish(errand.notice.sequence, errand.message)
            else:
                await self._ntfy.withdraw(errand.notice.sequence)
        except ServiceError as error:
            self._failures += 1
            self._failed_at, self._pause = self._home.clock(), _pause(self._failures, error)
            self._troubles["sending"] = str(error)
            return
        self._failures, self._troubles["sending"] = 0, ""
        self._outbox.allowance.spend(self._home.clock())
        await asyncio.to_thread(self._outbox.done, errand)

    async def _listen(self) -> None:
        failures = 0
        while True:
            began = time.monotonic()
            try:
                await self._ntfy.listen(lambda: self._troubles.update(listening=""), self.hear)
            except Exception as error:  # noqa: BLE001
                if time.monotonic() - began > LASTING_SECONDS:
                    failures = 0
                failures += 1
                self._troubles["listening"] = explained(error)
                await asyncio.sleep(_pause(failures, error))

    def _report(self) -> None:
        """To `phone run` and `doctor` at once. Trouble that lasts is also a fault, which the console shows."""
        trouble, now = next(filter(None, self._troubles.values()), ""), self._home.clock()
        if trouble != self._reported:
            self._file.keep(self._link, trouble=trouble)
            self._reported, self._reported_at = trouble, now
            self._tell(trouble or "It works again.")
        elif trouble and now - self._reported_at > LASTING_SECONDS:
            log_fault(self._home, "phone", trouble)
            self._reported_at = float("inf")


def _pause(failures: int, error: Exception) -> float:
    if not isinstance(error, TurnedDown) or error.status >= 500:
        return pause_after(failures, was_refused=False)
    return max(pause_after(failures, was_refused=True), min(error.retry_after, LONGEST_RETRY_AFTER))
