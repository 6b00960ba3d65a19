"""`evidence-rules hook HARNESS`. It reads its own arguments: argparse is slow, and its exit status 2 would block."""

import gc
import json
import os
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    import argparse

_PROJECT_VARIABLES = {"claude-code": "CLAUDE_PROJECT_DIR", "gemini-cli": "GEMINI_PROJECT_DIR"}


def configure(parser: "argparse.ArgumentParser") -> None:
    from .install import add_hook_options

    add_hook_options(parser)
    parser.epilog = "The client's payload is read from standard input. Exit status: always 0."


def run(options: "argparse.Namespace") -> int:
    return serve([options.harness, "--observe"] if options.observe else [options.harness])


def serve_and_exit(arguments: list[str]) -> NoReturn:
    """Answer the hook and end the process. Collecting garbage and tearing down would add a fifth to its time."""
    gc.set_threshold(200_000)
    status = serve(arguments)
    sys.stderr.flush()
    os._exit(status)


def serve(arguments: list[str]) -> int:
    names = [argument for argument in arguments if argument != "--observe"]
    harness = " ".join(names)
    try:
        with redirect_stdout(sys.stderr):  # a user's rule may print, and the client must get nothing but the reply
            reply = _reply(harness, observe=names != arguments)
    except Exception as error:
        notice = f"[evidence-rules] The last message was not checked: {error}."
        print(notice, file=sys.stderr)
        reply = {} if harness in ("cursor", "copilot-cli") else {"systemMessage": notice}
    print(json.dumps(reply), flush=True)
    return 0


def _reply(harness: str, observe: bool) -> dict[str, Any]:
    from ..harnesses.hooks.clients import client_named
    from ..harnesses.hooks.stop import respond

    client_named(harness)  # before waiting for input
    text = sys.stdin.buffer.read().decode(errors="replace").lstrip("\ufeff")  # Cursor on Windows may send two marks
    try:
        payload = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise ValueError("the hook's input is not a JSON object")
    return respond(payload, harness, observe=observe, project=os.environ.get(_PROJECT_VARIABLES.get(harness, "")))
