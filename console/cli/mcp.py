"""`celldeck mcp`."""

import asyncio

import click

from cells.home import Home
from console.cli.options import pass_home
from console.cli.output import warn
from console.views.collecting import collect_often


@click.command()
@click.option("--http", is_flag=True, help="Listen on a port, behind a bearer token, for agents elsewhere.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name by which clients reach this server."
)
@click.option("--hooked", is_flag=True, help="Our hooks give the manifest, so the instructions leave it out.")
@pass_home
def mcp(home: Home, http: bool, host: str, port: int, allow_host: tuple[str, ...], hooked: bool) -> None:
    """Serve the cells' tools to an MCP client."""
    if not http:
        from cells.agent import CelldeckServer

        collect_often()
        return asyncio.run(CelldeckServer(home, hooked=hooked).serve_stdio())
    from cells.agent import http_app, listen, serve_http, token_file

    name = f"[{host}]" if ":" in host else host
    with listen(host, port) as listener:
        app = http_app(home, [name, *allow_host])
        warn(
            f"Serving http://{name}:{listener.getsockname()[1]}/mcp; the bearer token is in {token_file(home)}"
        )
        collect_often()
        serve_http(app, listener)
