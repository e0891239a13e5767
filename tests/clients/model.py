"""A scripted model, which serves any number of agents at one address."""

import itertools
import json
import os
import threading
import time

from tests.clients.steps import Fail, Say, Subagent
from tests.clients.wires import wire_for
from tests.support import eventually
from tests.support.loopback import Reply

# In seconds. A client can be very slow on a busy machine.
PATIENCE = int(os.environ.get("CELLDECK_PATIENCE", 90))


class Script:
    """The model's side of one conversation. Once the steps run out, it says "Done.".

    `requests[n]` is the JSON text of the request that step n answered, and `times[n]` is when it came.
    """

    def __init__(self, driver, cue, steps):
        self.driver = driver
        self.cue = cue
        self.steps = list(steps)
        self.requests = []
        self.times = []

    def request(self, number):
        """Waits for that request, and gives its text."""
        eventually(lambda: len(self.requests) > number, PATIENCE)
        return self.requests[number]

    def hears(self, text):
        """Waits until the model has been sent the text, and gives the first request that has it."""
        written = json.dumps(text, ensure_ascii=False)[1:-1]
        return eventually(lambda: [request for request in self.requests if written in request], PATIENCE)[0]

    def take_step(self, body):
        number = len(self.requests)
        self.times.append(time.monotonic())
        self.requests.append(json.dumps(body, ensure_ascii=False))
        if number < len(self.steps):
            return self.steps[number]
        if self.steps and isinstance(self.steps[-1], Fail):
            return self.steps[-1]
        return Say()


class ScriptedModel:
    """Answers a request from the script whose cue is in the newest user message that has one.

    So a message with no cue, such as a reply from the board, continues the script that was running.
    """

    def __init__(self):
        self.scripts = []
        self.subagents = {}  # scripts, by their tasks
        self._numbers = itertools.count()
        self._lock = threading.Lock()

    def script(self, driver, cue, steps):
        script = Script(driver, cue, steps)
        self.scripts.append(script)
        for step in steps:
            if isinstance(step, Subagent):
                self.subagents[step.task] = Script(driver, step.task, [*step.steps, *driver.subagent_ending])
        return script

    def __call__(self, request):
        wire = wire_for(request.path)
        if request.method != "POST" or not wire:
            return {"input_tokens": 1, "totalTokens": 1, "data": [], "models": []}
        name = f"call_{next(self._numbers)}"
        script = self._script_for(wire.user_texts(request.body))
        if not script or not script.driver.is_turn(request.body):
            return wire.reply(request, name, "Done.", [])
        with self._lock:
            step = script.take_step(request.body)
        if step.first:
            step.first()
        if isinstance(step, Fail):
            error = {"type": "api_error", "code": step.status, "message": step.message}
            return Reply({"type": "error", "error": error}, step.status)
        parts = script.driver.reply_to(step)
        if isinstance(parts[0], Say):
            return wire.reply(request, name, parts[0].text, [])
        return wire.reply(request, name, "", parts)

    def _script_for(self, user_texts):
        newest_first = [*reversed(self.scripts), *self.subagents.values()]
        for text in reversed(user_texts):
            for script in newest_first:
                if script.cue in text:
                    return script
        if self.scripts:
            return self.scripts[-1]  # a compaction has taken the cue away
