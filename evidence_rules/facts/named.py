"""What a command that a message names would check, if it ran."""

from evidence_rules.events import Shell
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.intent import Context
from evidence_rules.facts.line import CommandLine
from evidence_rules.facts.model import Check
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.shell import ShellSyntaxError


def named_check(command: str, workspace: Workspace, toolbox: Toolbox) -> Check | None:
    try:
        line = CommandLine(Shell(command), workspace.root, 0, 0, Context(workspace, toolbox, lambda *_: None))
    except ShellSyntaxError:
        return None
    checks = [intent.check for intent in line.intents if intent.check and not intent.check.incidental]
    return next((check for check in reversed(checks) if check.kind != "hooks"), None)
