"""`python -m tests.end_to_end.store_home FOLDER`: store what this version writes, as a fixture for later ones.

The product writes one file of every kind, for a scratch user. FOLDER gets `home`, `private` and `user`, the
user's own files that those name. The user's folder is spelled @USER@ in all of them.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from cells.home import Home
from cells.home.faults import log_fault
from cells.home.secrets import store_token
from console.phone.sender import Sender
from console.views.drafts import KeptDraft, KeptDrafts
from console.views.phone_link import PhoneFile
from tests.support import CELLDECK, configure
from tests.support.agents import fake_agent, trip
from tests.support.connected import write
from tests.support.delx_service import delx_service
from tests.support.mcp_servers import sdk_mailbox
from tests.support.ntfy import StandIn

USER = "@USER@"


def celldeck(*arguments):
    subprocess.run([CELLDECK, *arguments], check=True, stdout=subprocess.DEVNULL)


def use_the_memory(shop):
    celldeck("nachos", "put", "Ports", "--body", "The gateway listens on 8080.")
    celldeck("nachos", "put", "Ports", "--body", "The gateway listens on 8081.")
    notes = write(shop, "AGENTS.md", "# Notes\n\n## Style\nUse tabs.\n\n## Releases\nTag first.\n")
    celldeck("nachos", "share", str(notes))
    celldeck("nachos", "remove", "releases", "--file", str(notes))


def use_the_questions():
    celldeck("dq", "ask", "Which day?", "--option", "Friday", "--option", "Monday", "--session", "s-1")
    celldeck("dq", "ask", "Which branch?", "--session", "s-1")
    celldeck("dq", "answer", "1", "1")
    celldeck("dq", "note", "s-1", "No, Monday", "--corrects", "1")


def use_the_watches(user):
    """One has its own server. The other's is an entry of a client's, so its grant has a definition and a pin."""
    with sdk_mailbox() as mailbox:
        entry = {"type": "http", "url": mailbox.url}
        write(user, ".claude.json", json.dumps({"mcpServers": {"mail": entry}}))
        arguments = ["--arguments", '{"folder": "work"}']
        celldeck("fleet", "add", "mail", "LIST_MAIL", *arguments, "--from", "claude:mail", "--yes")
        celldeck("fleet", "add", "inbox", "LIST_MAIL", "--server", mailbox.url)
        celldeck("fleet", "news", "mail")
        mailbox.items += [{"id": "m8", "subject": "Invoice"}, {"id": "m9", "subject": "Lunch"}]
        celldeck("fleet", "news", "mail", "--max-new", "1")


def use_delx(scratch, patch):
    celldeck("delx", "seal", "--goal", "Ship", "--done", "The schema", "--next", "The data")
    celldeck("delx", "remember", "ticket", "T-1")
    with delx_service(scratch, patch) as service:
        celldeck("config", "set", "delx.endpoint", service.endpoint)
        celldeck("delx", "register")
        celldeck("delx", "allow")


def use_the_phone(home):
    server = StandIn().start()
    link = PhoneFile(home).set_up(server.url, allow=True)
    asyncio.run(Sender(home, link, print).step())
    server.stop()


def leave_a_draft(home):
    drafts = KeptDrafts(home)
    drafts.keep(KeptDraft("d1", "questions", "Which branch?", values={"text": "Use ma"}, at=home.clock()))
    drafts.flush()


def store(home, user, target):
    """Sockets cannot be stored, locks hold nothing, and an index is built again from the text."""
    sources = {"home": home.root, "private": home.private()}
    files = {f"user/{name}": user / name for name in (".claude.json", "shop/AGENTS.md")}
    for part, folder in sources.items():
        for path in folder.rglob("*"):
            if path.is_file() and not {"locks", "indexes"} & set(path.parts):
                files[f"{part}/{path.relative_to(folder)}"] = path
    for name, path in files.items():
        write(target, name, path.read_text().replace(str(user), USER))


def main(target):
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        user = Path(scratch, "user").resolve()
        shop = user / "shop"
        subprocess.run(["git", "init", "-q", "-b", "main", shop], check=True)
        for name in set(os.environ) - {"PATH"}:
            patch.delenv(name)
        patch.setenv("HOME", str(user))
        patch.chdir(shop)
        home = Home.find()
        configure(home, {"celldeck": {"phone_after_seconds": 0, "notify_command": ["true"]}})
        celldeck("connect", "gemini")
        store_token(home, "mcp.token", "made-up-token")
        use_the_watches(user)
        use_delx(Path(scratch), patch)
        where = {"cwd": str(shop), "transcript_path": str(user / "transcript.jsonl")}
        with fake_agent(home, "s-0", **where) as earlier:
            earlier.send("claude/UserPromptSubmit", prompt="Read the notes")
            earlier.send("claude/SessionEnd")
        use_the_memory(shop)
        with fake_agent(home, "s-1", **where) as agent:
            agent.send("claude/SessionStart")
            agent.send("claude/UserPromptSubmit", prompt="Check the gateway ports")
            trip(home, "s-1")
            agent.ask()
            use_the_questions()
            use_the_phone(home)
            leave_a_draft(home)
            log_fault(home, "hook", "it broke")
            store(home, user, target)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
