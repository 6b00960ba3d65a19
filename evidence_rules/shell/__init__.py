"""Static reading of a command line: its simple commands, and whose exit status a result shows. Nothing is run."""

from evidence_rules.shell.command import OTHER_STATUS, STATUS, Command, Flow
from evidence_rules.shell.flow import trace
from evidence_rules.shell.syntax import ShellSyntaxError

__all__ = ["OTHER_STATUS", "STATUS", "Command", "Flow", "ShellSyntaxError", "trace"]
