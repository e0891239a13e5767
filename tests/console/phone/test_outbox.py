"""What is sent, and what a tap does."""

import pytest

from cells.agent import Agents, Waits
from cells.governor import Governor
from cells.home import Timeline
from cells.questions import Questions
from cells.requests import DENY, Decision, Requests
from console.phone import allowance
from console.views.phone_link import PhoneFile
from tests.support import configure, tree
from tests.support.agents import trip
from tests.support.ntfy import labels


def behaviour(reply):
    return reply()["hookSpecificOutput"]["decision"]["behavior"]


def test_a_wait_is_sent_once_after_a_minute(home, phone, ask, clock):
    configure(home, {})
    ask()
    clock.now += 59
    assert phone.look() == []
    clock.now += 1
    phone.step()
    phone.restart()
    phone.step()
    (notice,) = phone.events
    assert (notice["message"], labels(notice), notice["priority"]) == ("Ship today?", ["Yes", "No"], 4)


def test_a_tap_answers_as_the_operator_and_wakes_the_agent(home, phone, ask, monkeypatch):
    woken = []
    monkeypatch.setattr(Agents, "wake_waiting", lambda self, sessions: woken.extend(sessions))
    item = ask("How many workers?", "2", "1", "4")
    assert phone.press(phone.look()[0], "1") == "You chose: 1\n\nHow many workers?"
    answered = Questions(home).get(item.id)
    assert (answered.answer, answered.confirmed, woken) == ("1", True, ["s"])
    assert Timeline(home, "s").latest(1)[0].text == "from the phone, you answered #1: 1"
    assert labels(phone.notices[0]) == []


def test_no_code_works_again_even_after_an_undo(home, phone, ask):
    item = ask()
    (first,) = phone.look()
    phone.press(first, "Yes")
    Questions(home).take_back(item.id)
    phone.restart()
    second = phone.look()[1]
    sent = len(phone.events)
    phone.press(first, "Yes")
    phone.press(first, "No")
    assert (Questions(home).get(item.id).state, len(phone.events)) == ("pending", sent)
    assert phone.press(second, "No").startswith("You chose: No")


def test_of_two_quick_taps_the_first_counts(home, phone, ask):
    item = ask()
    (notice,) = phone.look()
    phone.sender.hear(notice["actions"][1]["body"])
    assert phone.press(notice, "Yes").startswith("You chose: No")
    assert Questions(home).get(item.id).answer == "No"


def test_text_on_the_reply_topic_does_nothing(home, phone, ask):
    item = ask()
    code = phone.look()[0]["actions"][0]["body"]
    for text in ("Yes", "1", "", "triggered", f"{code} and more", code[:-1]):
        phone.sender.hear(text)
    phone.step()
    assert (Questions(home).get(item.id).state, len(phone.events)) == ("pending", 1)


def test_an_answer_at_the_desk_withdraws_it_and_a_tap_is_then_too_late(home, phone, ask):
    item = ask()
    (notice,) = phone.look()
    Questions(home).answer(item.id, "No")
    assert phone.look() == []
    Questions(home).take_back(item.id)
    assert phone.press(notice, "Yes").startswith("Too late")
    assert Questions(home).get(item.id).state == "pending"


def test_a_code_does_not_answer_a_question_whose_options_were_rewritten(home, phone, ask):
    item = ask()
    (notice,) = phone.look()
    ledger = Questions(home).path
    ledger.write_text(ledger.read_text().replace('"Yes"', '"Drop the table"'))
    assert phone.press(notice, "Yes").startswith("Too late")
    assert Questions(home).get(item.id).state == "pending"


def test_a_tap_waits_out_a_damaged_ledger(home, phone, ask):
    item = ask()
    (notice,) = phone.look()
    ledger = Questions(home).path
    whole = ledger.read_bytes()
    ledger.write_text("{")
    assert phone.press(notice, "Yes") == "Ship today?"
    assert "questions.json" in phone.news[-1]
    ledger.write_bytes(whole)
    phone.step()
    assert Questions(home).get(item.id).answer == "Yes"


def test_a_permission_can_only_be_denied_by_default(home, phone, agent):
    _, reply = agent.ask(tool_input={"command": "touch unmistakable"})
    (notice,) = phone.look()
    assert labels(notice) == ["Deny"]
    assert phone.press(notice, "Deny").startswith("You chose: Deny")
    assert behaviour(reply) == "deny"
    assert Timeline(home, "s").latest(1)[0].text == "from the phone, you denied: Run touch unmistakable"
    assert not any(b"unmistakable" in (data or b"") for data in tree(home.root).values())


def test_with_allow_a_permission_is_allowed_once(phone, agent):
    phone.set_up(allow=True)
    _, reply = agent.ask()
    (notice,) = phone.look()
    assert labels(notice) == ["Allow once", "Deny"]
    phone.press(notice, "Allow once")
    assert reply()["hookSpecificOutput"]["decision"] == {"behavior": "allow"}


def test_taking_allow_away_voids_the_buttons_that_were_sent(home, phone, agent):
    phone.set_up(allow=True)
    wait, _ = agent.ask()
    (notice,) = phone.look()
    phone.set_up(allow=False)
    assert labels(phone.look()[0]) == ["Deny"]
    assert "only at the desk" in phone.press(notice, "Allow once")
    assert Waits(home).of_agents() == [wait]


def test_a_code_does_not_allow_the_same_command_when_it_is_asked_again(home, phone, agent):
    phone.set_up(allow=True)
    wait, reply = agent.ask()
    (notice,) = phone.look()
    Waits(home).decide(wait, Decision(DENY))
    reply()
    again, _ = agent.ask()
    assert phone.press(notice, "Allow once").startswith("Too late")
    assert Waits(home).of_agents() == [again]


def test_a_request_that_passes_to_its_terminal_loses_its_buttons_quietly(home, phone, agent):
    wait, _ = agent.ask()
    phone.step()
    Requests(home).revise(wait.request._replace(why_not="its dialog is in its terminal"))
    (notice,) = phone.look()
    assert (labels(notice), notice["priority"]) == ([], 2)
    assert notice["message"].endswith("It cannot be answered from here: its dialog is in its terminal.")


def test_a_trip_is_sent_until_it_clears(home, phone):
    trip(home, "s")
    (notice,) = phone.look()
    assert (notice["title"], labels(notice)) == ("s is stuck", [])
    Governor(home).reset("s")
    assert phone.look() == []


def test_a_failed_turn_is_sent_and_a_finished_one_only_if_asked_for(home, phone, agent, clock):
    agent.send("claude/Stop")
    assert phone.look() == []
    configure(home, {"celldeck": {"phone_after_seconds": 0, "announce_finished": True}})
    assert [notice["title"].split()[-1] for notice in phone.look()] == ["finished"]
    clock.now += 1
    agent.send("claude/StopFailure")
    assert [notice["title"].split()[-1] for notice in phone.look()] == ["failed"]


def test_a_burst_leads_with_what_offers_a_choice(phone, agent, ask):
    agent.ask()
    for number in range(3):
        ask(f"Question {number}?")
    (notice,) = phone.look()
    assert labels(notice) == ["Yes", "No"]
    assert "• shop: Run: touch a.txt" in notice["message"]


def test_a_burst_is_one_notice_and_each_answer_brings_the_next(home, phone, ask):
    for number in range(5):
        ask(f"Question {number}?")
    (notice,) = phone.look()
    assert notice["title"] == "s asks (and 4 more)"
    for _ in range(5):
        phone.press(next(filter(labels, phone.notices)), "Yes")
    assert Questions(home).board().waiting == ()
    assert [event["priority"] for event in phone.events].count(4) == 1


def test_a_trickle_is_gathered_after_three(phone, ask, clock):
    for number in range(8):
        ask(f"Question {number}?")
        phone.step()
        clock.now += 1
    clock.now += 5
    assert [notice["title"] for notice in phone.look()] == [*["s asks"] * 3, "s asks (and 4 more)"]


def test_the_allowance_is_kept_to_across_a_restart(home, phone, ask, clock, monkeypatch):
    monkeypatch.setattr(allowance, "AT_ONCE", 2)
    for number in range(3):
        ask(f"Question {number}?")
    phone.step()
    phone.restart()
    assert len(phone.look()) == 2
    clock.now += allowance.SECONDS_EACH
    assert len(phone.look()) == 3


def test_a_notice_is_sent_again_before_the_server_forgets_it(phone, ask, clock):
    ask()
    phone.step()
    clock.now += 12 * 3600
    phone.step()
    first, second = phone.events
    assert first["sequence_id"] == second["sequence_id"]
    assert first["actions"][0]["body"] == second["actions"][0]["body"]


@pytest.mark.parametrize("letters", ["😀", "漢", '"\\', "\x01"], ids=["emoji", "cjk", "escapes", "controls"])
def test_the_longest_texts_fit(phone, agent, ask, letters):
    long = letters * 1200
    options = [{"label": f"{number}{long}", "description": long} for number in range(4)]
    agent.ask(
        tool_name="AskUserQuestion", tool_input={"questions": [{"question": long * 9, "options": options}]}
    )
    for number in range(6):
        ask(f"{number}{long}"[:1200])
    (notice,) = phone.look()
    assert len(labels(notice)) == 3
    assert "more options" in notice["message"]


def test_the_server_leaves_a_commands_text_as_it_is(phone, agent):
    command = "printf 'a\\n' {{.x}} <b> é\n\ttouch \"b\""
    phone.set_up(allow=True)
    agent.ask(tool_input={"command": command})
    (notice,) = phone.look()
    assert f"Run:\n{command}\n" in notice["message"]
    assert "Allow once" in labels(notice)


def test_a_sender_does_not_bring_back_what_off_forgot(home, phone, ask):
    PhoneFile(home).forget()
    ask()
    phone.step()
    assert not PhoneFile(home).path.exists()


@pytest.mark.parametrize("server", ["stand-in"], indirect=True)
def test_after_a_429_it_holds_off_and_sends_what_piled_up_as_one(server, phone, ask, clock):
    server.refusing = 429
    for number in range(6):
        ask(f"Question {number}?")
        phone.step()
        clock.now += 1
    assert (server.refused, phone.news) == (1, [f"{phone.link.host} answered 429: the stand-in refuses"])
    server.refusing = 0
    assert [notice["title"] for notice in phone.look()] == ["s asks", "s asks (and 4 more)"]
    assert phone.news[-1] == "It works again."


@pytest.mark.parametrize("server", ["stand-in"], indirect=True)
def test_the_token_goes_in_a_header_and_in_no_button(server, phone, ask):
    phone.set_up(token="tk_example")
    ask()
    assert "tk_example" not in str(phone.look())
    assert server.authorizations == {"Bearer tk_example"}
