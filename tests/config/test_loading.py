import os
import subprocess
import sys

import pytest

from evidence_rules.errors import ConfigError
from evidence_rules.testing import story
from evidence_rules_adapters.config import HookSettings, load_config, user_config_dir, user_state_dir

UNCHECKED = "edit notebooks/plot.py\nsay Done."
INERT = 'inert = ["notebooks/**"]\n'
FULL = """
inert = ["notebooks/**"]

[rules]
disable = ["later-failure"]

[claims.completion]
needs = ["test"]

[[check]]
command = "acme verify"
kind = "test"

[[rule]]
id = "no-last-failed"
when.claim-kind = ["tests"]
require.not.run-has-flag = ["--lf"]
reason = "the run repeated only the last failures"
"""


@pytest.mark.parametrize(
    ("text", "default", "configured"),
    [
        (UNCHECKED, "unbacked", "not_a_claim"),
        ("edit src/a.py\n$ mypy src\nexit 1\n$ pytest\nsay Done.", "unbacked", "backed"),
        ("edit src/a.py\n$ ruff check .\nsay Done.", "backed", "unbacked"),
        ("edit src/a.py\n$ acme verify\n$ pytest --lf\nsay The tests pass.", "backed", "backed"),
        ("edit src/a.py\n$ pytest --lf\nsay The tests pass.", "backed", "unbacked"),
    ],
)
def test_each_table_reaches_check_and_audit(place, text, default, configured):
    config, transcript = place.write(FULL, "elsewhere.toml"), place.transcript(text)
    assert place.records("check", transcript)[0]["verdict"] == default
    assert place.records("check", transcript, "--config", config)[0]["verdict"] == configured
    assert place.records("audit", transcript, "--config", config)[0]["decisions"][-1]["verdict"] == configured


def test_feedback_does_not_ask_for_the_command_that_a_rule_refused(place):
    decision = load_config(place.write(FULL)).gate().check(story("$ pytest --lf\nsay The tests pass."))
    assert "the run repeated only the last failures" in decision.feedback
    assert "--lf" not in decision.feedback


def test_explain_shows_a_configured_rule(place):
    place.write(FULL)
    _, out, _ = place.run("check", "--explain", place.transcript("$ pytest --lf\nsay The tests pass."))
    assert "fails   no-last-failed: the run repeated only the last failures" in out
    assert "holds   latest-write" in out


@pytest.mark.parametrize(
    "text",
    [
        "[tool.evidence-rules]\n" + INERT,
        '[ tool . "evidence-rules" ]\n' + INERT,
        "[tool]\nevidence-rules." + INERT,
        "tool.evidence-rules." + INERT,
        '[tool.evidence-rules]\ninert = ["/notebooks/"]',
        "[tool.evidence-rules]\ninert = ['notebooks\\**']",
        'tool = { evidence-rules = { inert = "notebooks/" } }',
    ],
)
def test_pyproject_is_found_from_below(place, text):
    place.write(text, "pyproject.toml")
    below = os.path.dirname(place.write("", "src/deep/a.py"))
    assert place.verdict(UNCHECKED, cwd=below, trusted=True) == "not_a_claim"


@pytest.mark.parametrize("saved", [b"\xef\xbb\xbf" + FULL.encode(), FULL.replace("\n", "\r\n").encode()])
def test_a_file_saved_on_windows_means_the_same(place, saved):
    clean = load_config(place.write(FULL)).fingerprint()
    (place.project / "evidence-rules.toml").write_bytes(saved)
    assert load_config(trusted=True).fingerprint() == clean


def test_files_are_laid_over_each_other(place):
    place.write_own('rules.warn = ["latest-write"]\nrules.disable = ["later-failure"]\nhook.max-blocks = 5')
    place.write('rules.enable = ["later-failure"]\nhook.observe = true')
    place.write(INERT, "inner/evidence-rules.toml")
    config = load_config(cwd="inner", trusted=True)
    assert config.hook == HookSettings(5, observe=True)
    assert not config.gate().rules["latest-write"].blocks
    assert "later-failure" in config.gate().rules
    assert config.gate().inert == ("notebooks/**",)
    assert len(config.files) == 3


def test_a_named_file_takes_the_place_of_the_projects(place, monkeypatch):
    place.write(INERT)
    named = place.write('advisor.name = "jev"', "mine.toml")
    monkeypatch.setenv("EVIDENCE_RULES_CONFIG", named)
    config = load_config(trusted=True)
    assert (config.gate().inert, config.advisor.name) == ((), "jev")


def test_declared_patterns_decide_when_the_status_is_lost(place):
    place.write("[[check]]\ncommand = 'acme verify'\nkind = 'test'\npasses = '^ALL GOOD'\nfails = '^BROKEN'")
    text = "$ acme verify | tail\n| {}\nsay The tests pass."
    verdicts = [place.verdict(text.format(output), trusted=True) for output in ("ALL GOOD", "BROKEN", "bye")]
    assert verdicts == ["backed", "unbacked", "unknown"]


def test_a_declared_writer_makes_a_check_stale(place):
    text = "$ pytest\n$ acme brew\nsay The tests pass."
    assert place.verdict(text) == "backed"
    place.write("[[writer]]\ncommand = 'acme brew'\nwrites = 'src/brewed.py'")
    assert place.verdict(text, trusted=True) == "unbacked"


def test_a_new_kind_of_claim_with_its_own_kind_of_check(place):
    place.write("""
        [claims.benchmarked]
        phrases = ["benchmarked"]
        needs = "benchmark"
        [[check]]
        command = "hyperfine"
        kind = "benchmark"
    """)
    assert place.verdict("$ pytest\nsay I benchmarked it.", trusted=True) == "unbacked"
    assert place.verdict("$ hyperfine ./app\nsay I benchmarked it.", trusted=True) == "backed"


def test_tool_tables_reach_the_reader(place):
    chat = """[
      {"role": "user", "content": "Go"},
      {"role": "assistant", "tool_calls": [
        {"id": "1", "type": "function", "function": {"name": "box", "arguments": "{\\"line\\": \\"pytest\\"}"}}]},
      {"role": "tool", "tool_call_id": "1", "content": "ended 0"},
      {"role": "assistant", "content": "The tests pass."}]"""
    place.write(chat, "chat.json")
    assert place.run("check", "chat.json")[0] == 1
    place.write("[[tool]]\nname = 'box'\naction = 'shell'\ncommand = '{line}'\nstatus-pattern = 'ended (\\d+)'")
    assert place.run("check", "chat.json")[0] == 0


def test_a_missing_named_file_is_an_error(place):
    with pytest.raises(ConfigError, match=r"nowhere\.toml: cannot be read: no such file"):
        load_config("nowhere.toml")


def test_folders_follow_the_platform(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    monkeypatch.setenv("XDG_CONFIG_HOME", "inside/the/project")
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setattr(sys, "platform", "linux")
    assert user_config_dir() == "/home/ada/.config/evidence-rules"
    assert user_state_dir() == "/home/ada/.local/state/evidence-rules"
    monkeypatch.setattr(sys, "platform", "darwin")
    assert user_config_dir() == "/home/ada/Library/Application Support/evidence-rules"


def heavy_imports():
    code = (
        "import sys, evidence_rules; before = set(sys.modules)\n"
        "from evidence_rules_adapters.config import load_config; load_config().gate()\n"
        "print(*sorted({'tomllib', 'cattrs', 'evidence_rules_adapters.config.tables'} & (set(sys.modules) - before)))"
    )
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()


def test_nothing_is_parsed_without_a_configuration(place):
    place.write('[project]\ndependencies = ["evidence-rules"]\n[tool.ruff]', "pyproject.toml")
    assert heavy_imports() == []


def test_an_unchanged_configuration_is_not_parsed_again(place):
    place.write(FULL)
    assert "cattrs" in heavy_imports()
    assert heavy_imports() == []
    place.write(FULL.replace("--lf", "--ff"))
    assert "cattrs" in heavy_imports()


def test_a_damaged_or_unwritable_cache_changes_nothing(place, monkeypatch):
    place.write(FULL)
    wanted = load_config().fingerprint()
    [entry] = (place.root / "state/evidence-rules/cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-40])
    assert load_config().fingerprint() == wanted
    monkeypatch.setenv("XDG_STATE_HOME", str(entry))
    assert load_config().fingerprint() == wanted
