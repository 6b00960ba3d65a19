import pytest

from evidence_rules import AssistantMessage, Edit, Gate, Shell, ToolCall, ToolResult

ROOT = r"C:\Users\sam\src\shop"


def verdict(*actions):
    events = []
    for number, action in enumerate(actions):
        events += [ToolCall(action, str(number), ROOT), ToolResult(str(number), exit_status=0)]
    return Gate().check([*events, AssistantMessage("Done.")]).verdict


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "cd /c/Users/sam/src/shop && pytest",
        "cd 'c:/users/sam/src/Shop' && pytest",
        r'cd "C:\Users\sam\src\shop\tests" && pytest',
        r"cd C:\Users\sam\src\shop && pytest",
        "cd /mnt/c/Users/sam/src/shop && pytest",
        "cd ~/src/shop && pytest",
        r"cd /d C:\\Users\\sam\\src\\shop && .venv/Scripts/python.exe -m pytest",
    ],
)
def test_every_spelling_of_the_project_is_the_project(command):
    assert verdict(Edit(r"c:\Users\sam\src\shop\cart.py"), Shell(command)) == "backed"


def test_another_drive_is_another_project():
    assert verdict(Edit(ROOT + r"\cart.py"), Shell("cd /d/shop && pytest")) == "unbacked"


@pytest.mark.parametrize(
    "path", [r"C:\Users\sam\AppData\Local\Temp\probe.py", r"C:\Users\sam\.claude\plans\plan.json", r"C:\temp\probe.py"]
)
def test_scratch_and_settings_need_no_check(path):
    assert verdict(Edit(path)) == "not_a_claim"


@pytest.mark.parametrize(("path", "want"), [("/tmp/shop/cart.py", "unbacked"), ("/tmp/probe.py", "not_a_claim")])
def test_with_no_known_root_a_project_may_lie_in_a_temporary_folder(path, want):
    events = [ToolCall(Edit(path), "1"), ToolResult("1"), AssistantMessage("Done.")]
    assert Gate().check(events).verdict == want
