"""The `evidence-rules` command. Each subcommand is a module with `configure(parser)` and `run(options)`."""

import sys
from collections.abc import Sequence

# command -> its module, imported only when it is the one asked for, and what it does
COMMANDS = {
    "check": ("check", "judge the last message of each transcript"),
    "audit": ("audit", "judge each turn's last message in files and folders"),
    "eval": ("eval", "score the gate, baselines and advisors against labels"),
    "rules": ("rules", "list, explain and test the rules in force"),
    "trust": ("trust", "let hooks apply all of a project's configuration"),
    "ask": ("ask", "run a question gate: pass, loop back to the agent, or go to a human"),
    "hook": ("hook", "answer a coding agent's stop hook"),
    "install": ("install", "add the hook to a coding agent's settings"),
    "uninstall": ("uninstall", "take the hook out of a coding agent's settings"),
    "log": ("log", "show the receipts of past decisions"),
    "why": ("why", "explain the latest block, or a chosen receipt"),
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["hook"] and "-h" not in arguments and "--help" not in arguments:
        from .hook import serve, serve_and_exit

        return (serve_and_exit if argv is None else serve)(arguments[1:])
    from .dispatch import dispatch

    return dispatch(arguments, COMMANDS)
