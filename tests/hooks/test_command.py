"""`evidence-rules hook` as a process."""

import json
import subprocess
import sys

import pytest

HEAVY = {"cattrs", "httpx", "jinja2", "orjson", "rich"}


@pytest.mark.parametrize(
    ("payload", "arguments", "cause"),
    [
        (b"", ["codex"], "not a JSON object"),
        (b"[1]", ["claude-code"], "not a JSON object"),
        (b"\xff{", ["gemini-cli"], "not a JSON object"),
        (b"{}", [], "choose from claude-code"),
        (b"{}", ["codex", "--nonsense"], "--nonsense"),
    ],
)
def test_bad_input_exits_zero_and_tells_the_person(hook, payload, arguments, cause):
    reply = hook(payload, *arguments)
    assert reply.keys() == {"systemMessage"}
    assert cause in reply["systemMessage"]


@pytest.mark.parametrize("marks", [1, 2])
def test_a_payload_may_have_byte_order_marks(claude, hook, marks):
    claude.say("Tests pass.")
    payload = ("\ufeff" * marks + json.dumps(claude.payload("Tests pass."))).encode() + b"\r\n"
    assert "unverified" in hook(payload, "--observe", "claude-code")["systemMessage"]


def test_what_a_users_rule_prints_stays_out_of_the_reply(claude, hook, home):
    (folder := home / "config/evidence-rules").mkdir(parents=True)
    (folder / "config.toml").write_text('[rules]\nmodules = ["noisy.py"]')
    (folder / "noisy.py").write_text(
        "from evidence_rules import Finding, rule\n"
        "@rule('noisy')\n"
        "def noisy(case):\n"
        "    print('noise')\n"
        "    return Finding.fails('too quiet', case.check)\n"
    )
    claude.run()
    claude.say("Tests pass.")
    assert "too quiet" in hook(claude.payload("Tests pass."), "claude-code")["reason"]


def test_a_block_imports_nothing_heavy(claude):
    claude.run()
    claude.edit()
    claude.say("Done, tests pass.")
    script = (
        "import sys; before = set(sys.modules); from evidence_rules_adapters.cli import main; main(sys.argv[1:]);"
        "print(*set(sys.modules) - before)"
    )
    payload = json.dumps(claude.payload("Done, tests pass."))
    done = subprocess.run(
        [sys.executable, "-c", script, "hook", "claude-code"], input=payload, capture_output=True, text=True, check=True
    )
    reply, modules = done.stdout.splitlines()
    assert json.loads(reply).keys() == {"decision", "reason"}
    assert HEAVY & set(modules.split()) == set()
