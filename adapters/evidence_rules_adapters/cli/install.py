"""`evidence-rules install HARNESS`"""

import argparse
from collections.abc import Iterator

from evidence_rules.secrets import mask

from ..harnesses.hooks.clients import CLIENTS
from ..harnesses.hooks.settings import ClientSettings, hook_arguments, other_installations, settings_path

_LEFT_TO_DO = {
    "claude-code": "Start a new Claude Code session. /hooks shows that the hook is on.",
    "codex": "Start Codex, run /hooks and trust this hook. Until you do, Codex skips it without a word.",
    "gemini-cli": "Start a new Gemini CLI session. /hooks shows that the hook is on.",
    "cursor": "Restart Cursor. It cannot show this hook's notices, so read them with `evidence-rules log`.",
    "copilot-cli": "Restart Copilot CLI.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_hook_options(parser)
    add_place_options(parser)


def add_hook_options(parser: argparse.ArgumentParser, observing: bool = True) -> None:
    parser.add_argument("harness", choices=CLIENTS, metavar="HARNESS", help=", ".join(CLIENTS))
    if observing:
        parser.add_argument("--observe", action="store_true", help="record and tell you, but never block")


def add_place_options(parser: argparse.ArgumentParser) -> None:
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--user", action="store_true", help="in your own settings, for every project (the default)")
    place.add_argument("--project", nargs="?", const=".", metavar="FOLDER", help="in a project's (default: this one)")
    place.add_argument("--settings", metavar="FILE", help="in this settings file")
    parser.add_argument("--dry-run", action="store_true", help="show the change and write nothing")


def run(options: argparse.Namespace) -> int:
    settings = chosen_settings(options)
    settings.add(hook_arguments(options.harness, options.observe))
    if not settings.changed:
        print(f"The hook is already in {settings.path}.")
    elif apply(settings, options):
        mode = " It only observes." if options.observe else ""
        print(f"Installed the hook in {settings.path}.{mode}")
    for other in other_installations(options.harness, settings.path, options.project or "."):
        print(f"The hook is also in {other}. Each stop counts once, but one entry is enough.")
    if not options.dry_run:
        print("Left for you to do:", *_left_to_do(settings, options), sep="\n- ")
    return 0


def chosen_settings(options: argparse.Namespace) -> ClientSettings:
    return ClientSettings(options.settings or settings_path(options.harness, options.project), options.harness)


def apply(settings: ClientSettings, options: argparse.Namespace) -> bool:
    """Write the change and return True, or for a dry run show it and return False."""
    if options.dry_run:
        print(*map(mask, settings.difference()), "Nothing was written.", sep="\n")
    else:
        settings.save()
    return not options.dry_run


def _left_to_do(settings: ClientSettings, options: argparse.Namespace) -> Iterator[str]:
    if settings.values.get("disableAllHooks") is True:
        yield 'Remove "disableAllHooks" from that file: no hook runs while it is set.'
    if options.project is not None:
        yield f"Trust this folder in {CLIENTS[options.harness].title}, if it asks."
        yield "Keep the entry out of version control: it names this machine's Python."
    yield _LEFT_TO_DO[options.harness]
