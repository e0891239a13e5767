import pytest

from cells.agent import Agents, Waits
from cells.home import Refusal
from cells.requests import ALLOW, Decision
from tests.support.plugins import fake_plugin, only_wait


def test_an_order_counts_only_if_the_plugin_carried_it_out(home):
    with fake_plugin(home, listens=True) as agent:
        agent.send("opencode/permission.bash")
        agent.refusal = "OpenCode refused: no such request"
        with pytest.raises(Refusal, match="no such request"):
            Waits(home).decide(only_wait(home), Decision(ALLOW))
        agent.refusal = ""
        Waits(home).decide(only_wait(home), Decision(ALLOW))
        assert not Waits(home).of_agents()
    assert not list(home.private("sockets").iterdir())


def test_a_reply_is_kept_when_the_plugin_does_not_listen(home):
    with fake_plugin(home) as agent:
        agent.send("hermes/prompt")
        agent.send("hermes/idle")
        assert "at its next prompt: our plugin in its client is not listening" in Agents(home).send(
            "s", "Yes"
        )
        assert "Yes" in agent.send("hermes/prompt")["context"]
