"""The sender that a console starts, with the home as its argument. It ends when its standard input does."""

import asyncio
import signal
import sys
from pathlib import Path

from cells.home import Home, log_error
from console.phone.sender import send_until_signalled


async def send_until_input_ends(home: Home) -> None:
    loop = asyncio.get_running_loop()

    def end() -> None:
        loop.remove_reader(sys.stdin)
        signal.raise_signal(signal.SIGTERM)

    loop.add_reader(sys.stdin, end)
    await send_until_signalled(home, lambda news: None)


def main() -> None:
    home = Home(Path(sys.argv[1]))
    try:
        asyncio.run(send_until_input_ends(home))
    except Exception as error:  # noqa: BLE001
        log_error(home, "phone", error)
        sys.exit(1)


if __name__ == "__main__":
    main()
