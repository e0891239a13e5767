"""The sender that a console starts, with the home as its argument. It ends when its standard input does."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from cells.home import Home, explained, log_fault
from console.phone.sender import send


async def send_until_input_ends(home: Home) -> None:
    sending = asyncio.create_task(send(home, lambda news: None))
    loop = asyncio.get_running_loop()

    def end() -> None:
        loop.remove_reader(sys.stdin)
        sending.cancel()

    loop.add_reader(sys.stdin, end)
    with suppress(asyncio.CancelledError):
        await sending


def main() -> None:
    home = Home(Path(sys.argv[1]))
    try:
        asyncio.run(send_until_input_ends(home))
    except Exception as error:  # noqa: BLE001
        log_fault(home, "phone", explained(error))
        sys.exit(1)


if __name__ == "__main__":
    main()
