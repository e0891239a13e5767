"""The server, through the SDK's own client."""

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from cells.agent.serving.mcp_http import http_app, token_file
from cells.agent.serving.mcp_server import CelldeckServer
from cells.agent.tool_names import TOOL_NAMES
from cells.home.sessions import Sessions
from cells.nachos import Memory
from cells.questions import Questions
from tests.support import CELLDECK
from tests.support.mcp_servers import serving_app


async def call(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.structured_content is None
    return ("ERROR " if result.is_error else "") + "\n".join(block.text for block in result.content)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_with_no_hooks_gets_the_manifest_and_its_answers(sample, tmp_path, scratch_user, mode):
    (tmp_path / "shop").mkdir()
    Memory(sample).put("Foreign", "x", category="project/other")
    arguments = ["mcp", "--home", str(sample.root)]
    server = StdioServerParameters(
        command=CELLDECK, args=arguments, cwd=tmp_path / "shop", env={"HOME": str(scratch_user)}
    )
    async with Client(server, mode=mode) as client:
        assert "- Deploy notes" in client.instructions
        assert [tool.name for tool in (await client.list_tools()).tools] == list(TOOL_NAMES)
        assert "#8 waits" in await call(client, "deferred_questions", action="request", question="When?")
        for number in (6, 8):
            Questions(sample).answer(number, "Friday")
        put = await call(client, "nachos_memory_put", title="Ports", body="8080")
        assert (
            put
            == "Added 'Ports' in project/shop.\n[deferred answers: 1]\n#8 When?\nThe operator answered: Friday"
        )
        listing = await call(client, "nachos_memory_recall")
        assert len(listing.splitlines()) == 5
        assert "Foreign" not in listing + client.instructions
    assert Sessions(sample).get(Questions(sample).get(8).session).state == "ended"


async def test_a_call_that_a_hook_bound_is_that_sessions_and_carries_no_answers(sample):
    async with Client(CelldeckServer(sample, hooked=True).server) as client:
        assert "Deploy notes" not in client.instructions
        await call(client, "deferred_questions", question="When?", session="real")
        assert Questions(sample).answer(8, "Friday").session == "real"
        assert (
            await call(client, "nachos_memory_remove", title="Database", session="real")
            == "Removed 'Database'."
        )
        await client.call_tool(
            "deferred_questions", {"question": "Meta?", "session": ""}, meta={"sessionId": "codex-1"}
        )
        assert Questions(sample).get(9).session == "codex-1"


async def test_refusals_manuals_and_the_other_cells(home, mailbox):
    async with Client(CelldeckServer(home).server) as client:
        assert "ERROR line 1 of the body is a heading" in await call(
            client, "nachos_memory_put", title="T", body="# x"
        )
        assert "baseline" in await call(client, "fleet_news", tool="LIST_MAIL", arguments='{"folder": "a"}')
        assert "ERROR server: Extra" in await call(
            client, "fleet_news", tool="LIST_MAIL", server="http://127.0.0.1:9"
        )
        assert await call(client, "delx_seal", goal="G", done="D", next="N") == "Sealed, in this home."
        assert "> goal: G" in await call(client, "delx_resume")
        manuals = (await client.list_resources()).resources
        assert len(manuals) == 5
        assert "The first answer wins" in (await client.read_resource(manuals[0].uri)).contents[0].text


async def test_http_needs_the_token_and_a_known_host_and_origin(sample):
    with serving_app(http_app(sample)) as url:
        bearer = {"authorization": f"Bearer {token_file(sample).read_text().strip()}"}
        attempts = (
            {},
            {"authorization": "Bearer no"},
            bearer | {"host": "evil.example"},
            bearer | {"origin": "http://evil.example"},
        )
        assert [httpx.post(url, json={}, headers=headers).status_code for headers in attempts] == [
            401,
            401,
            421,
            403,
        ]
        headers = bearer | {"x-celldeck-session": "far", "x-celldeck-project": "shop"}
        async with (
            httpx2.AsyncClient(headers=headers) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            await call(client, "deferred_questions", question="When?")
            Questions(sample).answer(8, "Friday")
            assert "project/shop.\n[deferred answers: 1]" in await call(
                client, "nachos_memory_put", title="T", body="b"
            )
    assert (Sessions(sample).get("far").project, Sessions(sample).get("far").folder) == ("shop", "")


async def test_over_http_two_unnamed_agents_do_not_share_answers_and_get_todays_manifest(sample):
    with serving_app(http_app(sample)) as url:
        Memory(sample).put("Since the start", "x")
        bearer = {"authorization": f"Bearer {token_file(sample).read_text().strip()}"}
        async with (
            httpx2.AsyncClient(headers=bearer) as http,
            Client(streamable_http_client(url, http_client=http)) as asker,
            Client(streamable_http_client(url, http_client=http)) as other,
        ):
            assert "Since the start" in asker.instructions
            await call(asker, "deferred_questions", question="When?")
            Questions(sample).answer(8, "Friday")
            assert ["Friday" in await call(client, "nachos_memory_recall") for client in (other, asker)] == [
                False,
                True,
            ]
