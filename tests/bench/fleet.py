"""What a watch's call costs beside the MCP SDK's own client: python -m tests.bench.fleet"""

import asyncio
import json
import os
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from cells.fleet import Fleet, Query, from_command_line
from cells.home import Home
from tests.support.stdio_server import command, command_line


async def with_the_sdk(answer):
    program, *arguments = command(answer, "quiet")
    async with Client(StdioServerParameters(command=program, args=arguments), mode="legacy") as client:
        await client.call_tool("read", {})


async def best_milliseconds(call):
    runs = []
    for _ in range(5):
        started = time.perf_counter()
        await call()
        runs.append(time.perf_counter() - started)
    return min(runs) * 1000


async def measure(folder, size, lines):
    answer = Path(folder, "answer")
    if lines:
        answer.write_text("\n".join(f"[FILE] report-{number}.pdf" for number in range(size)))
    else:
        answer.write_text(json.dumps([{"id": number, "title": f"Issue {number}"} for number in range(size)]))
    fleet, query = Fleet(Home(Path(folder, f"{size}-{lines}"))), Query("read", lines=lines)
    fleet.add(query, definition=from_command_line(command_line(answer)))
    await fleet.news(query)
    ours = await best_milliseconds(lambda: fleet.news(query))
    bare = await best_milliseconds(lambda: with_the_sdk(answer))
    kind = "lines" if lines else "objects"
    print(f"{size:>6,} {kind:<8} fleet.news {ours:5.0f} ms   the SDK's call alone {bare:5.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        for size in (10, 50_000):
            for lines in (False, True):
                asyncio.run(measure(folder, size, lines))
