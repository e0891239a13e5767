import asyncio
import gc
import ssl

import pytest
import trustme
from mcp.server import MCPServer
from mcp.types import EmbeddedResource, ResourceLink, TextResourceContents

from cells.fleet import Definition, Query
from cells.home import ServiceError
from tests.support.loopback import Reply, serving
from tests.support.mcp_servers import old_mailbox, serving_app
from tests.support.socks import socks_proxy

MAIL = Query("LIST_MAIL")


@pytest.mark.parametrize("scheme", ["https", "HTTPS", "Https"])
async def test_a_certificate_is_checked_however_the_scheme_is_spelt(fleet, monkeypatch, scheme):
    tls, requests = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    monkeypatch.setenv("TOKEN", "a-secret")
    with serving(lambda request: requests.append(request) or Reply({}), tls) as port:
        fleet.add(MAIL, server=f"{scheme}://127.0.0.1:{port}/mcp", token_env="TOKEN")
        with pytest.raises(ServiceError, match=r"(?i)certificate"):
            await fleet.news(MAIL)
    assert requests == []


async def test_a_server_is_reached_through_a_socks_proxy(fleet, monkeypatch):
    with old_mailbox() as mailbox, socks_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        fleet.add(MAIL, server=mailbox.url.replace("127.0.0.1", "mail.test"))
        assert (await fleet.news(MAIL)).baseline == 1
    assert {host for host, _ in proxy.targets} == {"mail.test"}


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
async def test_a_proxy_that_cannot_be_used_is_a_failed_read(fleet, monkeypatch, scheme):
    with socks_proxy(greeting=b"nonsense") as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("socks5", scheme))
        fleet.add(MAIL, server="http://mail.test/mcp")
        with pytest.raises(ServiceError, match=r"cannot read from mail\.test"):
            await fleet.news(MAIL)
    await asyncio.sleep(0)
    gc.collect()  # httpcore leaves the socket of a failed handshake to the collector


async def test_a_server_on_this_machine_is_not_called_through_a_proxy(fleet, mailbox, monkeypatch):
    with socks_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert (await fleet.news(MAIL)).baseline == 1
    assert proxy.targets == []


async def test_resources_are_read_from_a_server_with_the_older_event_stream(fleet):
    def documents():
        note = TextResourceContents(uri="mem://note", text="Plain words")
        link = ResourceLink(type="resource_link", uri="mem://plan", name="The plan")
        return [link, EmbeddedResource(type="resource", resource=note)]

    server = MCPServer("files", log_level="CRITICAL")
    server.add_tool(documents, structured_output=False)
    with serving_app(server.sse_app(sse_path="/mcp")) as url:
        sample = await fleet.sample(fleet.draft(Query("documents"), definition=Definition(url=url, sse=True)))
    assert sample.readings[0].lines == ("- id=mem://plan | title: The plan", "- id=mem://note")
