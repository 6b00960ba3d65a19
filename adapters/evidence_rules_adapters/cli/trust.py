"""`evidence-rules trust`"""

import argparse
import os
from collections.abc import Iterator

from evidence_rules.errors import ConfigError
from evidence_rules.feedback import one_line

from ..config.files import Approval, holds_configuration, own_files, project_places, read_approvals, write_approvals
from ..config.merging import Merger
from ..config.tables import ConfigFile, read_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="default: the current one")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--dry-run", action="store_true", help="show what would be trusted, and record nothing")
    choice.add_argument("--revoke", action="store_true", help="take the trust back")
    parser.epilog = "Hooks apply a project's loosenings only while its settings are exactly those that you trusted."


def run(options: argparse.Namespace) -> int:
    if not os.path.isdir(options.folder):
        raise ConfigError(f"{options.folder} is not a folder")
    places = list(project_places(options.folder))
    found = [] if options.revoke else [read_file(place) for place in places if holds_configuration(place)]
    files = {file.path: file for file in found if file}
    # What is shown and what is recorded come from one reading, so that an edit in between cannot slip in.
    merger = Merger(own_files() if files else [])
    for file in files.values():
        merger.add_in_full(file)
    dropped = _record(files, places, options.dry_run)
    nothing = "Nothing here is trusted." if options.revoke else "There is no project configuration here to trust."
    for line in list(_lines(merger, dropped, options.dry_run)) or [nothing]:
        print(one_line(line, 1000))
    return 0


def _record(files: dict[str, ConfigFile], places: list[str], dry_run: bool) -> list[str]:
    """Trust these files, and return the other places that were trusted until now."""
    approvals = read_approvals()
    dropped = [place for place in places if place in approvals and place not in files]
    kept = {place: approval for place, approval in approvals.items() if place not in dropped}
    if (files or dropped) and not dry_run:
        write_approvals(kept | {path: Approval.of(file.table) for path, file in files.items()})
    return dropped


def _lines(merger: Merger, dropped: list[str], dry_run: bool) -> Iterator[str]:
    for place in dropped:
        yield f"{'Would no longer trust' if dry_run else 'No longer trusting'} {place}"
    for path, loosenings in merger.loosenings.items():
        what = "which:" if loosenings else "which only tightens the gate."
        yield f"{'Would trust' if dry_run else 'Trusted'} {path}, {what}"
        yield from (f"- {loosening}" for loosening in loosenings)
    yield from merger.notices
