import re

import pytest

from cells.governor.failures import failures_in

# `N` stands for a line number or a timing, which must not change the name.
OUTPUTS = {
    "pytest": (
        "____ TestCart.test_total ____\nFAILED tests/test_a.py::TestCart::test_total - assert N",
        "test_total",
    ),
    "pytest -v": ("tests/test_a.py::test_total[a-1] FAILED   [ N%]", "test_total[a-1]"),
    "pytest in colour": ("\x1b[31mFAILED\x1b[0m tests/test_a.py::\x1b[1mtest_total\x1b[0m\r\n", "test_total"),
    "a pytest fixture": ("ERROR tests/test_a.py::test_total - OSError: N", "test_total"),
    "a bare assert": ("  line N\n    assert total\n           ^^^^^\nAssertionError\n", "assert total"),
    "unittest": ("FAIL: test_total (tests.Cart.test_total)", "test_total"),
    "a traceback": ("Traceback (most recent call last):\n  File x, line N\nKeyError: 'a'", "KeyError: 'a'"),
    "a stack trace": ("TypeError: x is null\n    at f (a.js:N:1)", "TypeError: x is null"),
    "a plain throw": ("Error: boom\n    at f (a.js:N:1)", "Error: boom"),
    "mypy": ('cart.py:N: error: Name "x" is not defined', 'cart.py: Name "x" is not defined'),
    "jest": ("  \u25cf Cart \u203a adds up\n\n    expect(received)", "Cart \u203a adds up"),
    "jest, no suite": ("  \u25cf Adds up\n\n    expect(received)\nTests: 1 failed", "Adds up"),
    "vitest": (" FAIL  src/cart.test.ts > Cart > adds up", "Cart > adds up"),
    "bun": ("(fail) Cart > adds up [N.20ms]", "Cart > adds up"),
    "tap": ("not ok N - adds up", "adds up"),
    "tap, in a group": (
        "    not ok 1 - adds\nnot ok 1 - cart\n  ---\n  duration_ms: N\n  failureType: 'subtestsFailed'",
        "adds",
    ),
    "node": ("\u2716 adds up (N.5ms)", "adds up"),
    "mocha": ("  1 failing\n\n  1) Cart\n       adds up:\n     AssertionError", "Cart adds up"),
    "tsc": ("src/a.ts(N,5): error TS2304: Cannot find name 'x'.", "src/a.ts: TS2304: Cannot find name 'x'."),
    "tsc in a workspace": ("web:build: a.ts:N:5 - error TS2304: No name 'x'.", "a.ts: TS2304: No name 'x'."),
    "go test": ("--- FAIL: TestTotal (0.Ns)\n    cart_test.go:N: got 3", "TestTotal"),
    "a go subtest": ("--- FAIL: TestA (0.Ns)\n    --- FAIL: TestA/empty (0.Ns)", "TestA/empty"),
    "a go panic": ("panic: nil map\n\ngoroutine N [running]:", "panic: nil map"),
    "go build": ("# shop\n./cart.go:N:2: undefined: total", "./cart.go: undefined: total"),
    "cargo test": ("test cart::total ... FAILED\n---- cart::total stdout ----", "cart::total"),
    "cargo test's tail": ("failures:\n    cart::total\n\ntest result: FAILED. N passed", "cart::total"),
    "rustc, short": ("src/a.rs:N:5: error[E0308]: mismatched types", "src/a.rs: mismatched types"),
    "rustc through grep": ("error[E0308]: mismatched types\nerror: could not compile", "mismatched types"),
    "a rust panic": ("thread 'main' (N) panicked at src/a.rs:N:5:\nno cart", "src/a.rs: no cart"),
    "rustc": (
        "error[E0308]: mismatched types\n --> src/a.rs:N:5\n  |\nN |     x\n  |     ^ expected `u8`\n",
        "mismatched types: src/a.rs: expected `u8`",
    ),
    "maven": ("[ERROR] shop.CartTest.total -- Time elapsed: 0.N s <<< FAILURE!", "shop.CartTest.total"),
    "maven's compiler": ("[ERROR] /a/Cart.java:[N,9] ';' expected", "/a/Cart.java: ';' expected"),
    "gradle": ("CartTest > total() FAILED", "CartTest > total()"),
    "javac": (
        "Cart.java:N: error: cannot find symbol\n  x();\n  ^\n  symbol:   method x()",
        "Cart.java: cannot find symbol: method x()",
    ),
    "java": (
        'Exception in thread "main" java.io.IOException: no\n\tat A.f(A.java:N)',
        "java.io.IOException: no",
    ),
    "c's assert": ("cart: cart.c:N: main: Assertion `t == 9' failed.", "Assertion `t == 9' failed"),
    "gcc": ("cart.c:N:3: error: 'x' undeclared", "cart.c: 'x' undeclared"),
    "ld": ("cart.c:(.text+0xN): undefined reference to `total'", "undefined reference to `total'"),
    "googletest": ("[  FAILED  ] Cart.Total (N ms)", "Cart.Total"),
    "ctest": ("\t  N - cart_total (Failed)", "cart_total"),
}


@pytest.mark.parametrize(("output", "name"), OUTPUTS.values(), ids=OUTPUTS)
def test_a_failure_has_one_name_wherever_it_moves(output, name):
    for number in ("7", "312"):
        assert failures_in(re.sub(r"(?<![A-Z])N(?![A-Zao])", number, output)) == [name]


@pytest.mark.parametrize(
    "output",
    [
        "12 passed, 0 failed",
        "cart.go:12:\tfmt.Println(err)",
        "cart.c:3:1: warning: unused variable",
        "\u25cf nginx.service - A web server",
        "not ok 3 - later # TODO",
        '    print("FAILED tests/a.py::test_a")',
    ],
)
def test_other_output_names_none(output):
    assert failures_in(output) == []


def test_the_summary_at_the_end_of_a_huge_output_is_read():
    assert failures_in("log line\n" * 500_000 + "--- FAIL: TestA (0.1s)") == ["TestA"]
