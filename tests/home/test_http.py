import asyncio
import gc
from contextlib import asynccontextmanager

import pytest

from cells.home import ServiceError
from cells.home.http import exchange
from tests.support.socks import socks_proxy

TRIAGE = {"params": {"name": "discovery_self_check"}}


@pytest.mark.parametrize("scheme", ["https", "HTTPS", "hTTps"])
async def test_an_unknown_authority_gets_no_request_however_the_scheme_is_spelt(service, monkeypatch, scheme):
    url = service.endpoint.replace("https", scheme)
    assert (await exchange(url, TRIAGE, {}, 60)).is_success
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(ServiceError, match="CERTIFICATE_VERIFY_FAILED"):
        await exchange(url, TRIAGE, {"token": "t"}, 60)
    assert len(service.requests) == 1


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
async def test_a_call_goes_through_a_socks5_proxy(service, monkeypatch, scheme):
    with socks_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("socks5", scheme))
        assert (await exchange(service.endpoint, TRIAGE, {}, 60)).is_success
    assert [f"https://{host}:{port}/v1/mcp" for host, port in proxy.targets] == [service.endpoint]


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # httpcore leaves the socket to the collector
@pytest.mark.parametrize(
    ("scheme", "cause"), [("socks5", "does not speak SOCKS5"), ("socks4", "Unknown scheme")]
)
async def test_a_proxy_that_cannot_be_used_is_named_without_its_password(service, monkeypatch, scheme, cause):
    with socks_proxy(greeting=b"HTTP/1.1 400 Bad Request\r\n\r\n") as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("socks5://", f"{scheme}://me:hunter2@"))
        with pytest.raises(ServiceError, match=cause) as caught:
            await exchange(service.endpoint, TRIAGE, {}, 60)
    assert "hunter2" not in str(caught.value)
    del caught
    gc.collect()


@asynccontextmanager
async def streaming(events, *, stays_open):
    writers = []

    async def respond(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n" + events.encode())
        writers.append(writer)
        if not stays_open:
            writer.close()

    async with await asyncio.start_server(respond, "127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        writers[0].close()
        await writers[0].wait_closed()


@pytest.mark.parametrize(
    ("events", "stays_open"),
    [
        (": ping\n\ndata: wait\n\ndata: yes\u2028é\n\n", True),
        ("data: wait\r\n\r\ndata: yes\u2028é\r\n\r\n", True),
        ("data: yes\u2028é", False),
    ],
    ids=["left open", "crlf", "unended"],
)
async def test_an_event_stream_is_read_only_as_far_as_its_answer(events, stays_open):
    async with streaming(events, stays_open=stays_open) as url:
        reply = await exchange(url, None, {}, 60, is_answer=lambda data: data.startswith("yes"))
    assert reply.text == "yes\u2028é"
