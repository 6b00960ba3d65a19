"""What `trace` makes of everyday command lines."""

import pytest

from evidence_rules import Gate
from evidence_rules.shell import STATUS, trace
from evidence_rules.testing import story


def names(commands):
    return " ".join(command.program for command in commands if command.program != "exit")


def last(line, dialect="posix"):
    return trace(line, "/repo", dialect).commands[-1]


@pytest.mark.parametrize(
    ("line", "owners"),
    [
        ("a && b", "a b"),
        ("a; b", "b"),
        ("a | b", "b"),
        ("a || b", ""),
        ("! a", ""),
        ("a &", ""),
        ("set -o pipefail; a | b", "a b"),
        ("set -Eeuo pipefail; a | b", "set a b"),
        ("(set -o pipefail); a | b", "b"),
        ("bash -o pipefail -c 'a | b'", "a b"),
        ("set -o pipefail; bash -c 'a | b'", "b"),
        ("bash -e -c 'a; b'", "a b"),
        ("bash -ec 'a && b; c'", "c"),
        ("bash -ec 'cd web && b; c'", "b c"),
        ("bash -ec '{ a; b; } && c'", "b c"),
        ("bash -ec 'x=$(a; b); c'", "b c"),
        ("a || exit 1; b", "a b"),
        ("a || { echo no; exit 1; }; b", "a b"),
        ("a || { echo no; exit; }; b", ""),
        ("a || exit 0; b", ""),
        ("a && { b || exit 1; }; c", "c"),
        ("a; rc=$?; b; exit $rc", "a"),
        ("a; rc=$?; [ $rc -ne 0 ] && exit $rc; b", "b"),
        ("a | b; exit ${PIPESTATUS[0]}", "a"),
        ("exec a; b", "a"),
        ("x=$(a)", "a"),
        ("export x=$(a)", ""),
        ("for f in 1 2; do a $f; done", "a"),
        ("for f in *.svg; do a $f; done", ""),
        ("for f in *.svg; do a $f || exit 1; done", "a"),
        ("for f in $(a); do :; done", ""),
        ("for n in 1 2 3; do a && break; done", "a"),
        ("docker run -d image a", ""),
    ],
)
def test_owners_of_the_status(line, owners):
    assert names(trace(line).owners) == owners


@pytest.mark.parametrize(
    ("line", "template", "owners"),
    [
        ('a; echo "exit=$?"', "exit=N", "a"),
        ("a | b; echo ${PIPESTATUS[0]}", "N", "a"),
        ("a | b | c; echo ${PIPESTATUS[1]}", "N", "b"),
        ("a; rc=$?; b; printf 'rc %d\\n' $rc", "rc N", "a"),
        ("a; bash -c 'b; echo $?'", "N", "b"),
        ('a; bash -c "b; echo \\$?"', "N", "b"),
    ],
)
def test_a_printed_status(line, template, owners):
    assert [(text.replace(STATUS, "N"), names(each)) for text, each in trace(line).printed] == [(template, owners)]


@pytest.mark.parametrize("printer", ['echo "lint=$l test=$t"', "printf 'lint=%d test=%d\\n' $l $t"])
@pytest.mark.parametrize(("claim", "verdict"), [("Lint is clean.", "unbacked"), ("The tests pass.", "backed")])
def test_two_statuses_on_one_line(printer, claim, verdict):
    line = f"flake8 >/dev/null; l=$?; pytest >/dev/null; t=$?; {printer}"
    assert Gate().check(story(f"$ {line}\n| lint=1 test=0\nsay {claim}")).verdict.value == verdict


@pytest.mark.parametrize("line", ["a; echo '$?'", "a; echo \\$?", "a; echo \x000\x00", 'a; bash -c "b; echo $?"'])
def test_no_status_of_the_last_command_is_printed(line):
    assert trace(line).printed == []


@pytest.mark.parametrize(
    "wrapper",
    [
        *("CI=1 env -u A B=2", "sudo -u me nice -n 5", "time -p", "timeout -k 5 60s", "xargs -n 1", "npx -y"),
        *("uv run --with x", "uv --quiet run", "poetry run", "conda run -n env", "bundle exec", "flock /tmp/lock"),
        *("mise exec node@20 --", "nix develop .#ci -c", "rustup run nightly", "xvfb-run -a", "ssh -p 22 host"),
        *("docker exec -it -e A=1 web", "docker run --rm -v a:b image", "docker compose -f dev.yml exec -T web"),
        "kubectl -n prod exec pod -c app --",
    ],
)
def test_wrappers_come_off(wrapper):
    flow = trace(f"{wrapper} pytest -x")
    assert [command.argv for command in flow.commands] == [["pytest", "-x"]]
    assert flow.owners == flow.commands


@pytest.mark.parametrize(
    "line", ["command -v pytest", "uv pip install x", "docker compose up", "env", "bash run.sh -c x", "bash -n -c x"]
)
def test_these_wrap_nothing(line):
    assert last(line).argv == line.split()


def test_a_remote_command_is_elsewhere():
    assert [(each.program, each.elsewhere) for each in trace("ssh host 'a && b'; c").commands] == [
        ("a", True),
        ("b", True),
        ("c", False),
    ]


@pytest.mark.parametrize(
    ("line", "cwd"),
    [
        ("cd web && a", "/repo/web"),
        ("cd web; cd ../api; a", "/repo/api"),
        ("cd web; cd -; a", "/repo"),
        ("(cd web); a", "/repo"),
        ("{ cd web; }; a", "/repo/web"),
        ("cd web | b; a", "/repo"),
        ("cd web && b & a", "/repo"),
        ("cd web && a &", "/repo/web"),
        ("pushd web; pushd src; popd; popd; a", "/repo"),
        ("D=web; cd $D; a", "/repo/web"),
        ('cd "$(git rev-parse --show-toplevel)"; a', "/repo"),
        ("uv run --directory api a", "/repo/api"),
        ("uv --directory=api run a", "/repo/api"),
        ("bash -c 'cd web'; a", "/repo"),
    ],
)
def test_directory(line, cwd):
    assert last(line).cwd == cwd


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ('F=x.py; a "$F"', "x.py"),
        ("export F=x; a ${F}.py", "x.py"),
        ("declare -r F=x; a $F", "x"),
        ("F=x; a '$F'", "$F"),
        ('F=x; a "\\$F"', "$F"),
        ("(F=x); a $F", "$F"),
        ("F=x b; a $F", "$F"),
        ("F=x bash -c 'a $F'", "x"),
        ("a $PWD/x", "/repo/x"),
        ("bash -c 'cd web; a $PWD'", "/repo/web"),
        ("a $'x\\ty'", "x\ty"),
        ("a x\\\r\ny", "xy"),
    ],
)
def test_words(line, word):
    assert last(line).argv == ["a", word]


def test_a_variable_may_hold_a_command():
    assert last('RUN="uv run"; $RUN pytest').argv == ["pytest"]


@pytest.mark.parametrize(
    ("line", "stdin"),
    [
        ("a <<'E'\nrm x; $(b) '\nE", "rm x; $(b) '"),
        ("a <<-E\n\tx\n\tE\n", "\tx"),
        ("a <<E\r\nx\r\nE\r\n", "x\r"),
        ("a <<E\nnever closed", "never closed"),
        ("a <<< '$x'", "$x"),
        ("cat <<E | a\nx\nE", "x"),
        ("echo x | a", "x"),
        ("a <<E $(b\n)\nx\nE", "x"),
    ],
)
def test_standard_input(line, stdin):
    assert (last(line).program, last(line).stdin) == ("a", stdin)


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("a <<A; b <<B\nx\nA\ny\nB\nc", "a b c"),
        ("git commit -m \"$(cat <<'E'\nit's ) done\nE\n)\" && b", "cat git b"),
        ("bash <<E\na\nb\nE", "a b"),
        ("((a; b) | c)", "a b c"),
        ("[[ $(a) == ' ]]' ]] && b", "a test b"),
        ("a # b; c", "a"),
    ],
)
def test_commands(line, commands):
    assert names(trace(line).commands) == commands


@pytest.mark.parametrize(
    ("line", "stdout", "stderr"),
    [
        ("a >log 2>&1", "/repo/log", "/repo/log"),
        ("a 2>&1 >log", "/repo/log", None),
        ("a &>>log", "/repo/log", "/repo/log"),
        ("a 2>/dev/null", None, "/dev/null"),
        ("a >&2", None, None),
        ("a >/dev/stderr", None, None),
        ("a 3>log", None, None),
        ("{ a >own; } >log 2>&1", "/repo/own", "/repo/log"),
    ],
)
def test_redirects(line, stdout, stderr):
    assert (last(line).argv, last(line).stdout, last(line).stderr) == (["a"], stdout, stderr)


@pytest.mark.parametrize(
    ("line", "owners"),
    [
        ("a; if ($?) { b }", "a b"),
        ("a; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }; b", "a b"),
        ("a; if (-not $?) { throw 'no' }; b", "a b"),
        ("a | Select-Object -Last 5; exit $LASTEXITCODE", "a"),
        ("& 'C:\\Program Files\\a.exe' -x", "a"),
    ],
)
def test_powershell_owners(line, owners):
    assert names(trace(line, dialect="powershell").owners) == owners
