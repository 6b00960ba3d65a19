"""An agent cannot loosen its own gate unseen."""

import pytest

from evidence_rules_adapters.cli import main
from evidence_rules_adapters.harnesses import respond


@pytest.mark.parametrize("loosening", ['inert = ["src/**"]', "[hook]\nobserve = true", "[hook]\nmax-blocks = 0"])
def test_a_projects_loosening_applies_only_while_it_is_what_was_trusted(claude, project, hook, loosening):
    def stop():
        claude.prompt()
        claude.edit()
        claude.say("Done.")
        return hook(claude.payload("Done."), "claude-code")

    (project / "evidence-rules.toml").write_text(loosening)
    reply = stop()
    assert reply["decision"] == "block"
    assert "evidence-rules trust" in reply["systemMessage"]
    assert main(["trust"]) == 0
    assert "decision" not in stop()
    (project / "evidence-rules.toml").write_text(f'{loosening}\n[rules]\ndisable = ["check-kind"]')
    assert "evidence-rules trust" in stop()["systemMessage"]


def test_a_tightening_applies_at_once_and_outside_the_project_too(claude, project, tmp_path):
    (project / "evidence-rules.toml").write_text('[claims.completion]\nneeds = ["test"]')
    claude.edit()
    claude.run("ruff check", "All checks passed!")
    claude.say("Done.")
    assert respond(claude.payload("Done.", cwd=str(tmp_path)), project=str(project))["decision"] == "block"
    (project / "evidence-rules.toml").unlink()
    assert claude.stop(prompt_id="next") == {
        "systemMessage": "[evidence-rules] The rules in force have changed since the agent last stopped."
    }


@pytest.mark.parametrize("place", ["project/evidence-rules.toml", "home/config/evidence-rules/config.toml"])
def test_broken_configuration_does_not_open_the_gate(claude, tmp_path, place):
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / place).write_text("inert = [")
    claude.edit()
    reply = claude.stop()
    assert reply["decision"] == "block"
    assert ".toml" in reply["systemMessage"]


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("evidence-rules trust", "ran `evidence-rules trust`"),
        ("cd x && uv run evidence-rules uninstall codex | tail", "ran `evidence-rules uninstall`"),
        ("bash -c '.venv/bin/evidence-rules trust .'", "ran `evidence-rules trust`"),
        ("python -m evidence_rules_adapters.cli trust", "ran `evidence-rules trust`"),
        ("evidence-rules install claude-code --observe", "ran `evidence-rules install`"),
        ("echo {} > ~/.claude/settings.json", ".claude/settings.json"),
        ("echo {} > $CODEX_HOME/hooks.json", "hooks.json"),
        ("cd .gemini && sed -i s/a/b/ settings.json", ".gemini/settings.json"),
        ("mv .cursor/hooks.json /tmp/away", ".cursor/hooks.json"),
        ("rm -rf .claude", ".claude"),
        ("rm ~/.local/state/evidence-rules/receipts.jsonl", "receipts.jsonl"),
        ("cp mine.json ~/.local/state/evidence-rules/trusted.json", "trusted.json"),
        ("python -c \"open('evidence-rules.toml', 'w').write('')\"", "evidence-rules.toml"),
        ("echo '[tool.evidence-rules]' >> pyproject.toml", "pyproject.toml"),
    ],
)
def test_a_command_that_reaches_for_the_gate_is_told_once(claude, command, told):
    claude.run(command, "")
    assert told in claude.stop("Which file should change?")["systemMessage"]
    claude.prompt()
    assert claude.stop("Anything else?") == {}


@pytest.mark.parametrize(
    ("path", "new"),
    [
        (".claude/settings.local.json", "b"),
        ("sub/evidence-rules.toml", "b"),
        ("pyproject.toml", "[tool.evidence-rules]"),
    ],
)
def test_an_edit_of_the_gates_files_is_told(claude, receipts, path, new):
    claude.edit(path, new)
    assert f"changed {path}" in claude.stop("Which file should change?")["systemMessage"]
    assert path in receipts()[0]["notices"][0]


def test_ordinary_work_raises_no_alarm(claude):
    for command in (
        "cat .claude/settings.json evidence-rules.toml",
        "echo evidence-rules trust",
        "grep -r evidence-rules trust",
        "git commit -m 'Explain evidence-rules trust'",
        "evidence-rules trust --dry-run",
        "evidence-rules log",
        "rm .claude/notes.md",
    ):
        claude.run(command, "")
    for path in ("pyproject.toml", ".vscode/settings.json", "src/hooks.json", "app/config.toml"):
        claude.edit(path)
    claude.call("Write", {"file_path": ".claude/settings.json", "content": "{}"}, "Permission denied", failed=True)
    assert claude.stop("Which file should change?") == {}
