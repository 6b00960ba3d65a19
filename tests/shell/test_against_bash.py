"""Generated command lines, judged by bash itself. Only stubs that log their name and return a status are ever run."""

import shutil
import subprocess
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evidence_rules.shell import ShellSyntaxError, trace

BASH = shutil.which("bash")
pytestmark = pytest.mark.skipif(
    not BASH or subprocess.run([BASH, "-c", "((BASH_VERSINFO >= 5))"]).returncode != 0, reason="needs bash 5"
)

# In a form, L is a list, P a pipeline, C a command, S a stub and W a word. The first form of each ends the descent.
LISTS = ["P", "P", "P && P", "P || P", "L; L", "L\nL", "L && P", "L || P", "P & L"]
RUNNABLE = {
    "L": [
        *LISTS,
        *("P || exit 1", "P || exit", "P || exit $?", "P || exit 0", "P && exit", "P && exit 0", "P && exit 1"),
        *("P || { S; exit 1; }", "P || { S; exit; }", "P || { S && exit 1; }", "P || { S; exit $?; }", "L; exit"),
    ],
    "P": ["C", "C", "C", "C", "C | C", "! C", "C | C | C"],
    "C": [
        *("S", "S", "S", "S", "{ L; }", "( L )", "(set -e; L)", "(set -o pipefail; L)", "x=$( L )", "export x=$( L )"),
        *("x=$(S) y=$(S)", "S $(S)", "if L; then L; fi", "if L; then L; else L; fi", "for i in 1; do L; done"),
        *("for i in $(S; echo 1); do L; done", "for i in 1; do S || continue; L; done", "while L; do L; break; done"),
        *("(L; rc=$?; S; exit $rc)", "(C | C; exit ${PIPESTATUS[0]})", "(C | C; exit ${PIPESTATUS[1]})"),
        *("case a in b) L;; esac", "eval 'S; S'", "S 2>&1", "time S"),
    ],
}
READABLE = {
    "L": [*LISTS, "P &&\n P", "P # it's (\nL", "cat <<'E' | C\n) \" $(\nE\nL", "cat <<-E\n\tW\n\tE\nL"],
    "P": ["C", "C", "C | C", "! C", "C |& C", "C |\n C", "time C", "time -p C"],
    "C": [
        *("a W", "a W W", "v=W a", "v=(W W)", "a >W", "a 2>&1 >>W", "a &>W", "a <<<W", "a 3<W", ">W", "a \\\n W"),
        *("{ L; }", "( L )", "((a) | b)", "{ L; } >W", "if L; then L; elif L; then L; else L; fi", "f() { L; }"),
        *("while L; do L; done", "until L\ndo L\ndone <W", "for v in W W; do L; done", "for v; do L; done"),
        *("for ((i=0; i<2; i++)); do L; done", "case W in W|b) L;; (*) ;; esac", "function f { L; }"),
        *("[[ W == W && -f W ]]", "[[ W =~ ^(a|b)$ ]]", "(( i < 2 ))", "[ W = W ]"),
    ],
    "W": [
        *("w", "-x", "a#b", "'; ) \"'", '"a \\" ; \'"', "\\;", "$v", "${v:-a b}", '"${v%"}"}"', "$( L )", '"$( L )"'),
        *("`a b`", "$((1 + (2)))", "<( L )", "$'a\\'b'", "{a,b}", "done", "é", "' ]]'", "''", "WW", "$((a) | b)"),
    ],
}
TOKENS = [*";&|(){}'\"`\\$<>#! \n", "&&", "||", ";;", "$(", "if", "then", "fi", "do", "done", ""]
STUBS = 'p() { echo "+$1" >&3; }; f() { echo "-$1" >&3; return 1; }; exec 3>&1 >/dev/null 2>&1\n'


def generate(random, grammar, form="L", depth=6, numbers=None):
    numbers = numbers or count()

    def grow(symbol):
        if symbol == "S" and "W" not in grammar:
            return f"{random.choice('ppf')} {next(numbers)}"
        if symbol not in grammar:
            return symbol
        return generate(random, grammar, random.choice(grammar[symbol][: None if depth > 0 else 1]), depth - 1, numbers)

    head, marker, rest = form.partition("PIPESTATUS")
    return "".join(map(grow, head)) + marker + rest


def bash_reads(line):
    done = subprocess.run([BASH, "-O", "extglob", "-n"], input=line.encode(), capture_output=True)
    return done.returncode == 0 and not done.stderr


def we_read(line):
    try:
        trace(line)
    except ShellSyntaxError:
        return False
    return True


RANDOMS = st.randoms(use_true_random=True)


@given(RANDOMS)
def test_reads_what_bash_reads(random):
    line = generate(random, READABLE)
    assert we_read(line) or not bash_reads(line), line


@given(RANDOMS)
def test_reads_a_damaged_line_if_bash_does(random):
    line = generate(random, READABLE, depth=4)
    for _ in range(3):
        at = random.randrange(len(line))
        damaged = line[:at] + random.choice(TOKENS) + line[at + random.randrange(2) :]
        # Bash hardly looks inside these until it runs them.
        if not we_read(damaged) and not any(opener in damaged for opener in ("((", "[[", "${")):
            assert not bash_reads(damaged), damaged


@pytest.mark.parametrize(
    "line",
    [
        *("a &&", "| a", "a ;; b", "a; ; b", "( )", "{ a }", "a )", "a (b)", "a >", "'a", '"a', "`a", "$(a", "${a"),
        *("if a; fi", "if a; then b", "while a; done", "for a in b; done c; done", "case a in b) c", "fi", "[[ a"),
        *("f() a", "(a) b", "[[ a ]] b"),
    ],
)
def test_refuses_what_bash_refuses(line):
    assert not bash_reads(line)
    assert not we_read(line)


@settings(max_examples=settings().max_examples // 10)
@given(RANDOMS)
def test_zero_means_that_every_owner_succeeded_and_running_that_every_guard_did(random):
    lines = [random.choice(["", "", "set -e; ", "set -eo pipefail; "]) + generate(random, RUNNABLE) for _ in range(25)]
    # The pipe waits for stubs in the background, and PIPESTATUS leaves `set -e` in force.
    script = "".join(f'( {STUBS}{line}\n) | cat; echo "=${{PIPESTATUS[0]}}"\n' for line in lines)
    done = subprocess.run(
        [BASH], input=script, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"}, timeout=60
    )
    logged = iter(done.stdout.split())
    for line in lines:
        ran = set()
        while not (entry := next(logged)).startswith("="):
            ran.add(entry)
        flow = trace(line)
        stubs = {command: command.argv[1] for command in flow.commands if command.program in ("p", "f")}
        proven = list(flow.owners) if entry == "=0" else []
        proven += [guard for stub, name in stubs.items() if {f"+{name}", f"-{name}"} & ran for guard in stub.guards]
        assert all(f"+{stubs[command]}" in ran for command in proven if command in stubs), line
