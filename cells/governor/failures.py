"""Naming the failing tests and compiler messages in a command's output. No I/O.

A name leaves out line numbers and timings, so it stays the same while the code is edited.
"""

import re

NAME_CHARS = 200
HEAD_CHARS, TAIL_CHARS = 8000, 24000

# What Ant, Turborepo, Bun's and pnpm's workspaces and Docker put before each line of a tool that they run.
_PREFIX = r"(?:(?:\[(?:javac|junit|exec)\]|[@\w/-]+[: ](?:test|build|typecheck):|#\d+ [\d.]+) +)?"
_TIMING = r"(?: [\[(]?[\d.]+ ?m?s[\])]?)?$"

# Each form is a piece of text that the output must hold, and a pattern that starts a line.
# The pattern's groups make the name.
_TESTS = (
    ("FAILED ", r"FAILED \S+::([\w-]+(?:\[.*?\])?)"),  # pytest
    ("ERROR ", r"ERROR \S+\.py::(?:\w+::)*([\w-]+(?:\[.*?\])?)"),  # pytest, when a fixture fails
    (" FAILED", r"\S+\.py::(?:\w+::)*(\S+) FAILED"),  # pytest -v
    ("___ ", r"_{3,} (?:\w+\.)?(test\S*) _{3,}$"),  # pytest's headings
    ("FAIL: ", r"FAIL: (\w+) \("),  # unittest
    ("ERROR: ", r"ERROR: (test\w*) \("),
    ("● ", r"● (?!Console|Test suite failed|Validation)(.+)(?=\n\n {4})"),  # Jest
    ("FAIL ", r"FAIL +\S+ > (.+)"),  # Vitest
    ("(fail) ", rf"\(fail\) (.+?){_TIMING}"),  # Bun
    ("not ok ", r"not ok \d+ (?:- )?([^#\n]+)$(?!(?:\n +.*){1,6}subtestsFailed)"),  # TAP, without its groups
    ("✖ ", r"✖ (.+) \([\d.]+ms\)$"),  # node --test
    (" failing", r"\d+\) (.+\n(?: +.+\n){0,3}? +.+):$"),  # Mocha
    (" \u203a ", r"\d+\) (?:\[[^\]\n]{1,40}\] \u203a )?\S+:\d+ \u203a ([^─\n]+)"),  # Playwright
    (
        "--- FAIL: ",
        r"--- FAIL: (\S+) \(.*$(?!(?:\n .*){0,20}?\n +--- FAIL: \1/)",
    ),  # go test, without its groups
    ("... FAILED", r"test (\S+) \.\.\. FAILED"),  # cargo test
    (" stdout ----", r"---- (\S+) stdout ----"),
    ("test result: FAILED", r"(?<=    )([\w:]+)(?=(?:\n    [\w:]+){0,50}\n\ntest result: FAILED)"),
    ("FAIL [", r"FAIL \[[ \d.]+s\] .*?(\S+)$"),  # cargo nextest
    ("<<< ", r"(?:\[ERROR\] )?(?!Tests run)(\S+) .*<<< (?:FAILURE|ERROR)!"),  # Maven
    ("[ERROR]   ", r"\[ERROR\]   (\w+\.\w+):\d+"),
    (" FAILED", r"(\w+ > .+) FAILED$"),  # Gradle
    ("FAILURES!!!", r"\d+\) (\w+\([\w.]+\))"),  # JUnit
    ("[  FAILED  ]", r"\[  FAILED  \] (\w+[./][\w./]+)"),  # GoogleTest
    ("(Failed)", r"\d+ - (\S+) \(Failed\)"),  # CTest
)
_COMPILERS = (
    # gcc, clang, mypy and javac. Java's "cannot find symbol" names the symbol three lines on.
    ("error: ", r"(\S+\.\w+):\d+(?::\d+)?(?:: | - )(?:fatal )?error: (.+)(?:\n.*\n.*\n +symbol: +(.+))?"),
    ("error TS", r"(\S+?)(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+: .+)"),
    (".go:", r"(?:vet: )?(\S+\.go):\d+:\d+: (\S+ .+)"),  # a single word is a line that was cut short
    (" --> ", r"error(?:\[E\d+\])?: (.+)\n +--> (\S+?):\d+(?:.*\n){1,4}?.*\^+ ?(.*)"),  # rustc
    (".rs:", r"(\S+\.rs):\d+:\d+: error\[E\d+\]: (.+)"),
    ("error[E", r"error\[E\d+\]: (.+)$(?!\n +-->)"),  # rustc, through grep
    (".java:[", r"\[ERROR\] (\S+\.java):\[[\d,]+\] (.+)(?:\n.*symbol: +(.+))?"),
    ("undefined reference", r".*(undefined reference to \S+)"),
)
_CRASHES = (
    ("Error: ", r"(?:E +)?((?:Syntax|Indentation|Import|ModuleNotFound|Name)Error: .+)"),
    ("Traceback (most", r"([\w.]+(?:Error|Exception): .+)"),
    ("\nAssertionError", r"(assert .+)\n(?:[ ^~]+\n)?AssertionError$"),
    ("\n    at ", r"(\w*Error(?: \[\w+\])?: .+)(?=\n    at |\nRequire stack:)"),  # Node.js
    ("\ngoroutine ", r"(panic: .+)"),
    ("panicked at ", r"thread .*panicked at (\S+?):\d+:\d+:\n(.+)"),
    ("Exception in thread", r'Exception in thread "[^"\n]*" (.+)'),
    ("Assertion ", r".*(Assertion (?:`.+' failed|failed: \(.+\)))"),  # C, on Linux and on macOS
)


def failures_in(output: str) -> list[str]:
    """The failing tests that the output names or, with none, its compiler messages and crashes. Each once."""
    if len(output) > HEAD_CHARS + TAIL_CHARS:
        output = f"{output[:HEAD_CHARS]}\n{output[-TAIL_CHARS:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[\d;]*[mK]", "", output)
    output = output.replace("\r\n", "\n")
    return _names(_TESTS, output) or _names(_COMPILERS + _CRASHES, output)


def _names(forms: tuple[tuple[str, str], ...], output: str) -> list[str]:
    names = []
    for clue, pattern in forms:
        if clue not in output:
            continue
        for match in re.finditer(rf"(?m)^[ \t]*+{_PREFIX}{pattern}", output):
            name = ": ".join(filter(None, match.groups()))
            names.append(" ".join(name[:NAME_CHARS].split()))
    return list(dict.fromkeys(names))
