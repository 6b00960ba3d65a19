"""The `evidence-rules` command. Each subcommand is a module with `configure(parser)` and `run(options)`."""

import sys
from collections.abc import Sequence

# command -> its module, imported only when it is the one asked for, and what it does
COMMANDS = {
    "check": ("check", "judge the last message of each transcript"),
    "audit": ("audit", "judge every message in files and folders"),
    "ask": ("ask", "run a question gate: pass, loop back to the agent, or go to a human"),
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    from .dispatch import dispatch

    return dispatch(arguments, COMMANDS)
