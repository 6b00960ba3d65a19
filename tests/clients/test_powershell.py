"""The commands that `install` writes on Windows, in a real PowerShell."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evidence_rules_adapters.harnesses.hooks import settings

PWSH = os.environ.get("EVIDENCE_RULES_CLIENTS") and shutil.which("pwsh")
TRANSCRIPT = Path(__file__).parents[2] / "fixtures/session.jsonl"


@pytest.mark.skipif(not PWSH, reason="needs PowerShell: run .ci/clients")
@pytest.mark.parametrize(("harness", "key"), [("gemini-cli", "command"), ("copilot-cli", "powershell")])
def test_powershell_runs_the_hook_wherever_python_is(tmp_path, harness, key):
    python, *rest = settings.hook_arguments(harness, observe=False)
    (link := tmp_path / "Zoë's $PATH (x86) \u2019").symlink_to(sys.prefix)
    arguments = [str(link / os.path.relpath(python, sys.prefix)), *rest]
    command = settings.command_lines(harness, arguments, windows=True)[key]
    environment = {name: os.environ[name] for name in ("PATH", "DOTNET_ROOT") if name in os.environ}
    environment |= {"HOME": str(tmp_path), "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    printed = subprocess.check_output(
        [PWSH, "-NoProfile", "-NonInteractive", "-Command", command],
        input=json.dumps({"transcript_path": str(TRANSCRIPT)}),
        text=True,
        env=environment,
        cwd=tmp_path,
    )
    assert json.loads(printed)["decision"] == "block"
