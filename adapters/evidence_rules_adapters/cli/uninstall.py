"""`evidence-rules uninstall HARNESS`"""

import argparse

from .install import add_hook_options, add_place_options, apply, chosen_settings


def configure(parser: argparse.ArgumentParser) -> None:
    add_hook_options(parser, observing=False)
    add_place_options(parser)


def run(options: argparse.Namespace) -> int:
    settings = chosen_settings(options)
    settings.remove()
    if not settings.changed:
        print(f"The hook is not in {settings.path}.")
    elif apply(settings, options):
        print(f"Removed the hook from {settings.path}.")
    return 0
