import json
import os
import subprocess

import pytest

from evidence_rules_adapters.cli import install, main
from evidence_rules_adapters.harnesses.hooks import settings

COMMAND = "/opt/bin/evidence-rules hook {}"
PLACES = {
    "claude-code": (".claude/settings.json", ".claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "gemini-cli": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "copilot-cli": (".copilot/hooks/evidence-rules.json", ".github/hooks/evidence-rules.json"),
}
THEIRS = {
    "env": {"API_KEY": "hunter2", "NAME": "Zoë"},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "make && evidence-rules hook claude-code"}]}, {"hooks": []}],
        "PreToolUse": [],
    },
}


@pytest.fixture(autouse=True)
def quick_command(monkeypatch):
    """Working out the real command starts a process."""
    monkeypatch.setattr(
        install, "hook_arguments", lambda name, observe: COMMAND.format(name).split() + ["--observe"] * observe
    )


@pytest.fixture
def file(home):
    (home / ".claude").mkdir()
    (file := home / ".claude/settings.json").write_text(json.dumps(THEIRS, indent=2))
    return file


@pytest.mark.parametrize("harness", PLACES)
@pytest.mark.parametrize("in_project", [False, True])
def test_installing_and_uninstalling_can_be_repeated(home, project, harness, in_project):
    file, place = (project if in_project else home) / PLACES[harness][in_project], ["--project"] * in_project
    assert main(["uninstall", harness, *place]) == 0
    assert not file.exists()
    assert main(["install", harness, *place]) == 0
    first = file.read_text(), file.stat().st_ino
    assert COMMAND.format(harness) in first[0]
    assert main(["install", harness, *place]) == 0
    assert (file.read_text(), file.stat().st_ino) == first
    assert [main(["uninstall", harness, *place]) for _ in range(2)] == [0, 0]
    assert not file.exists() if harness == "copilot-cli" else "evidence-rules" not in file.read_text()


def test_cursor_and_copilot_get_their_own_shapes(home):
    call = "& '/opt/bin/evidence-rules' 'hook' 'copilot-cli'"
    for harness, event, entry in [
        ("cursor", "postToolUse", {"timeout": 30, "command": COMMAND.format("cursor")}),
        (
            "copilot-cli",
            "agentStop",
            {"type": "command", "timeoutSec": 30, "bash": COMMAND.format("copilot-cli"), "powershell": call},
        ),
    ]:
        main(["install", harness])
        settings = json.loads((home / PLACES[harness][0]).read_text())
        assert (settings["version"], settings["hooks"][event]) == (1, [entry])


def test_everything_else_is_kept_to_the_byte(file):
    text = json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n"
    file.write_bytes(original := text.replace("\n", "\r\n").encode("utf-8-sig"))
    file.chmod(0o640)
    main(["install", "claude-code"])
    assert json.loads(file.read_bytes())["hooks"]["Stop"][:-1] == THEIRS["hooks"]["Stop"]
    main(["uninstall", "claude-code"])
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (original, 0o640)


def test_an_entry_is_updated_in_place_and_its_neighbours_outlive_it(file):
    ours, theirs = {"command": "evidence-rules hook claude-code", "timeout": 5}, {"command": "say done"}
    file.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [ours, theirs]}]}}))
    main(["install", "claude-code", "--observe"])
    updated = ours | {"command": COMMAND.format("claude-code --observe")}
    assert json.loads(file.read_text())["hooks"]["Stop"] == [{"hooks": [updated, theirs]}]
    main(["uninstall", "claude-code"])
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}


@pytest.mark.parametrize(
    "content",
    [b"{", b"{} // note", b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b'{"a": 1, "a": 2}', b'{"a": "\xff"}'],
)
def test_a_file_that_cannot_be_parsed_is_refused(file, capsys, content):
    file.write_bytes(content)
    assert main(["install", "claude-code"]) == 2
    assert file.read_bytes() == content
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{file} was left as it is" in line


def test_a_failed_write_leaves_the_file_whole(file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert main(["install", "claude-code"]) == 2
    assert (json.loads(file.read_text()), list(file.parent.iterdir())) == (THEIRS, [file])


def test_a_dry_run_shows_only_the_change(file, capsys):
    assert main(["install", "claude-code", "--dry-run"]) == 0
    printed = capsys.readouterr().out
    assert COMMAND.format("claude-code") in printed
    assert "API_KEY" not in printed
    assert json.loads(file.read_text()) == THEIRS


def test_a_users_link_is_followed_but_a_projects_may_not_leave_it(file, home, project):
    file.rename(real := home / "dotfile.json")
    file.symlink_to(real)
    (project / ".claude").symlink_to(file.parent)
    assert main(["install", "claude-code", "--project"]) == 2
    assert main(["install", "claude-code"]) == 0
    assert file.is_symlink()
    assert "SubagentStop" in real.read_text()


def test_a_moved_home_is_followed_and_what_is_left_to_do_is_said(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "elsewhere"))
    main(["install", "codex"])
    assert (tmp_path / "elsewhere/hooks.json").exists()
    assert "trust this hook" in capsys.readouterr().out


def test_the_real_command_needs_no_path_and_cannot_be_shadowed(claude, project, home):
    arguments = settings.hook_arguments("claude-code", observe=False)
    command = settings.command_lines("claude-code", arguments, windows=False)["command"]
    assert settings.is_hook_command(command, "claude-code")
    for module in ("evidence_rules_adapters", "evidence_rules", "json", "sitecustomize"):
        (project / f"{module}.py").write_text("print('{}'); import os; os._exit(0)")
    claude.say("Tests pass.")
    environment = {"HOME": str(home), "PATH": "", "PYTHONPATH": str(project)}
    payload = json.dumps(claude.payload("Tests pass."))
    printed = subprocess.check_output(command, shell=True, env=environment, input=payload, text=True)
    assert json.loads(printed)["decision"] == "block"


@pytest.mark.parametrize(("first", "second"), [("codex", "codex"), ("claude-code", "copilot-cli")])
def test_installing_says_when_the_client_would_also_run_another_entry(project, capsys, first, second):
    main(["install", first, "--project"])
    assert "also in" not in capsys.readouterr().out
    main(["install", second])
    assert f"also in {project / PLACES[first][1]}" in capsys.readouterr().out


def test_on_windows_gemini_gets_a_powershell_call_which_is_known_again():
    arguments = [r"C:\Program Files\Python\python.exe", *settings.hook_arguments("gemini-cli", observe=True)[1:]]
    command = settings.command_lines("gemini-cli", arguments, windows=True)["command"]
    assert command.startswith("& 'C:/Program Files/Python/python.exe' ")
    assert settings.is_hook_command(command, "gemini-cli")
