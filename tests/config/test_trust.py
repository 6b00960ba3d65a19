import os

import attrs
import pytest

from evidence_rules import Gate
from evidence_rules_adapters.config import Config, HookSettings, fingerprint, load_config
from evidence_rules_adapters.config.tables import Settings

UNCHECKED = "edit src/a.py\nsay Done."
LINTED = "edit src/a.py\n$ ruff check .\nsay Done."
STALE = "$ pytest\nedit src/a.py\nsay The tests pass."
TIGHT = 'claims.completion.needs = ["test"]\n'
LOOSE = 'inert = ["src/**"]\n'

# A loosening, and a story that it lets through.
LOOSENINGS = [
    (LOOSE, UNCHECKED),
    ('rules.disable = ["latest-write"]', STALE),
    ('rules.warn = ["latest-write"]', STALE),
    ('[[rule]]\nid = "latest-write"\nrequire.claim-kind = ["tests", "completion"]', STALE),
    ("claims.completion.needs = []", UNCHECKED),
    ('claims.tests.needs = ["test", "lint"]', "$ ruff check .\nsay The tests pass."),
    ("claims.tests.about-changes = true", "say The tests pass."),
    ('[[check]]\ncommand = "ls"\nkind = "test"', "edit src/a.py\n$ ls\nsay Done."),
    ('[[writer]]\ncommand = "rm"\nwrites = "notes.md"', "$ pytest\n$ rm src/a.py\nsay The tests pass."),
]


@pytest.mark.parametrize(("text", "story"), LOOSENINGS)
def test_a_loosening_waits_for_trust(place, text, story):
    path = place.write(text)
    assert place.verdict(story) == "unbacked"
    [notice] = load_config().notices
    assert path in notice
    assert "evidence-rules trust" in notice
    assert place.run("trust")[0] == 0
    assert not place.verdict(story).blocks
    assert load_config().notices == ()
    place.run("trust", "--revoke")
    assert place.verdict(story) == "unbacked"


def test_hook_settings_and_tool_mappings_wait_too(place):
    place.write("hook = { observe = true, max-blocks = 0 }\n[[tool]]\nname = 'Edit'\naction = 'other'")
    assert (load_config().hook, load_config().tools) == (HookSettings(), ())
    place.run("trust")
    assert (load_config().hook, len(load_config().tools)) == (HookSettings(0, observe=True), 1)


def test_these_tests_know_every_table():
    tried = {"inert", "rules", "claims", "check", "writer", "rule", "tool", "hook", "advisor", "version"}
    assert set(attrs.fields_dict(Settings)) == tried


@pytest.mark.parametrize(
    ("text", "story"),
    [
        (TIGHT, LINTED),
        ('rules.packs = ["strict"]', LINTED),
        ('rules.packs = ["delivery"]', "say I pushed the branch."),
        ('[[rule]]\nid = "mine"\nrequire.ran = "make audit"', LINTED),
        ('claims.tests.phrases = ["ship it"]', "say Ship it."),
        ('claims.audited = { phrases = ["audited"], needs = "lint" }', "say I audited it."),
    ],
)
def test_a_tightening_applies_at_once(place, text, story):
    assert not place.verdict(story).blocks
    place.write(text)
    assert place.verdict(story) == "unbacked"
    assert load_config().notices == ()


def test_tightenings_apply_beside_loosenings_that_wait(place):
    place.write(LOOSE + TIGHT + "hook.max-blocks = 4")
    assert place.verdict(LINTED) == "unbacked"
    assert load_config().hook.max_blocks == 4


def test_a_project_cannot_undo_the_users_tightenings(place):
    place.write_own(TIGHT + '[[rule]]\nid = "mine"\nrequire.ran = "make audit"')
    wanted = load_config().fingerprint()
    place.write('claims.completion.needs = ["test", "lint"]\n[[rule]]\nid = "mine"\nrequire.ran = "ls"')
    assert load_config().fingerprint() == wanted


def test_a_phrase_cannot_swallow_a_built_in_claim(place):
    place.write('claims.chatter = { phrases = ["the tests pass"], needs = [] }')
    assert place.verdict("say The tests pass.") == "unbacked"


def test_any_change_to_the_settings_ends_the_trust(place):
    place.write(LOOSE)
    place.run("trust")
    place.write("# A comment is no setting.\n" + LOOSE)
    assert place.verdict(UNCHECKED) == "not_a_claim"
    place.write(LOOSE + "hook.observe = true")
    assert place.verdict(UNCHECKED) == "unbacked"


def test_trust_is_for_one_project(place):
    place.write(LOOSE, "one/evidence-rules.toml")
    place.write(LOOSE, "two/evidence-rules.toml")
    place.run("trust", "one")
    assert [place.verdict(UNCHECKED, cwd=folder) for folder in ("one", "two")] == ["not_a_claim", "unbacked"]


@pytest.mark.parametrize("replacement", [None, "", "broken [", "inrt = 1"])
def test_a_trusted_tightening_outlasts_its_file(place, replacement):
    path = place.write(TIGHT)
    place.run("trust")
    os.remove(path) if replacement is None else place.write(replacement)
    assert place.verdict(LINTED) == "unbacked"
    assert "not as you trusted it" in load_config().notices[-1]
    place.write("")
    place.run("trust")
    assert place.verdict(LINTED) == "backed"


def test_trust_forgets_a_deleted_file(place):
    path = place.write(TIGHT)
    place.run("trust")
    os.remove(path)
    assert place.run("trust")[1] == f"No longer trusting {path}\n"
    assert load_config().notices == ()


def test_a_nearer_file_does_not_hide_a_farther_one(place):
    place.write("[tool.evidence-rules]\n" + TIGHT, "pyproject.toml")
    place.write("", "src/evidence-rules.toml")
    assert place.verdict(LINTED, cwd="src") == "unbacked"


@pytest.mark.parametrize(
    "content",
    [b"inert = [", b"\xff\xfe", b"inrt = 1", b"a = " + b"[" * 5000, b"#" * 2_000_000, b"a = 1" + b"0" * 5000],
    ids=["syntax", "encoding", "key", "depth", "size", "number"],
)
def test_a_broken_project_file_leaves_the_gate_on(place, content):
    place.write_own(TIGHT)
    (place.project / "evidence-rules.toml").write_bytes(content)
    assert place.verdict(LINTED) == "unbacked"
    [notice] = load_config().notices
    assert "evidence-rules.toml" in notice
    assert place.run("trust")[0] == 2


def test_a_mistake_does_not_cost_the_other_tightenings(place):
    place.write(TIGHT + LOOSE + "inrt = 1")
    assert place.verdict(LINTED) == "unbacked"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_never_opened(place):
    os.mkfifo("evidence-rules.toml")
    assert load_config().fingerprint() == Config().fingerprint() == fingerprint(Gate())


@pytest.mark.parametrize("trusted", [False, True])
def test_a_project_never_names_code_or_an_advisor(place, trusted):
    place.write("open('ran', 'w')", "rules.py")
    place.write('rules.modules = ["rules.py"]\nadvisor = { name = "jev", url = "http://127.0.0.1:9" }')
    place.run("trust")
    config = load_config(trusted=trusted)
    assert config.advisor is None
    assert not os.path.exists("ran")
    assert "may not set [advisor] and rules.modules" in config.notices[0]


def test_a_dry_run_shows_the_loosenings_and_records_nothing(place):
    path = place.write(LOOSE + TIGHT)
    assert place.run("trust", "--dry-run")[1] == f"Would trust {path}, which:\n- makes src/** inert\n"
    assert place.verdict(UNCHECKED) == "unbacked"


def test_a_damaged_record_trusts_nothing_and_is_not_overwritten(place):
    place.write(LOOSE)
    place.run("trust")
    record = place.root / "state/evidence-rules/trusted.json"
    assert record.stat().st_mode & 0o077 == 0
    record.write_text("[]")
    assert place.verdict(UNCHECKED) == "unbacked"
    assert "is damaged" in load_config().notices[-1]
    assert (place.run("trust")[0], record.read_text()) == (2, "[]")
