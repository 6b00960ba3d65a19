"""`evidence-rules trust`"""

import argparse
import os

from evidence_rules.errors import ConfigError
from evidence_rules.feedback import one_line

from ..config.files import read_file
from ..config.loading import holds_configuration, own_files, project_places
from ..config.merging import merge
from ..config.trust import Approval, read_approvals, write_approvals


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
    approvals = read_approvals()
    found = [] if options.revoke else [read_file(place) for place in places if holds_configuration(place)]
    files = {file.path: file for file in found if file}
    # What is shown and what is recorded come from one reading, so that an edit in between cannot slip in.
    merger = merge(own_files() if files else [], [], {}, trusted=True)
    for file in files.values():
        merger.add_in_full(file)
    dropped = [place for place in places if place in approvals and place not in files]
    kept = {place: approval for place, approval in approvals.items() if place not in dropped}
    if (files or dropped) and not options.dry_run:
        write_approvals(kept | {path: Approval(file.table) for path, file in files.items()})
    lines = [f"{'Would no longer trust' if options.dry_run else 'No longer trusting'} {place}" for place in dropped]
    for path, loosenings in merger.loosenings.items():
        what = "which:" if loosenings else "which only tightens the gate."
        lines.append(f"{'Would trust' if options.dry_run else 'Trusted'} {path}, {what}")
        lines += [f"- {loosening}" for loosening in loosenings]
    nothing = "Nothing here is trusted." if options.revoke else "There is no project configuration here to trust."
    for line in [*lines, *merger.notices] or [nothing]:
        print(one_line(line, 1000))
    return 0
