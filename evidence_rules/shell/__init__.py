"""Static reading of a command line: its simple commands, and whose exit status a result shows. Nothing is run."""

from evidence_rules.shell.flow import STATUS, Command, Flow, trace
from evidence_rules.shell.syntax import ShellSyntaxError

__all__ = ["STATUS", "Command", "Flow", "ShellSyntaxError", "trace"]
