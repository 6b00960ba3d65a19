"""`evidence-rules why [RECEIPT]`"""

import argparse
import os
from collections.abc import Iterator

from evidence_rules.errors import EvidenceRulesError
from evidence_rules.feedback import one_line

from ..harnesses.explaining.replay import Replay, ReplayError, observations
from ..harnesses.explaining.story import story_of
from ..harnesses.explaining.suggestions import suggestions
from ..receipts import Receipt, ReceiptLog
from ..reports import text
from .log import heading, receipt_lines

_PATHS_SHOWN = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("receipt", nargs="?", metavar="RECEIPT", help="the start of its id (default: the latest block)")
    parser.add_argument("--session", metavar="ID", help="the latest block of the session whose id starts with this")
    parser.add_argument("--log", metavar="FILE", help="a log of receipts (default: your own)")
    parser.add_argument("--story", action="store_true", help="write the turn as a story, for a bug report or a test")


def run(options: argparse.Namespace) -> int:
    if options.log and not os.path.exists(options.log):
        raise EvidenceRulesError(f"{options.log}: there is no such file")
    log = ReceiptLog(options.log)
    receipt = _named(log, options.receipt) if options.receipt else _latest_block(log, options.session or "")
    if receipt is None and options.story:
        raise EvidenceRulesError(f"there is no block in {log.path}")
    if receipt is None:
        print(f"There is no block in {log.path}.")
    elif options.story:
        print(story_of(Replay(receipt)))
    else:
        text.show(_explanation(receipt))
    return 0


def _named(log: ReceiptLog, start: str) -> Receipt:
    found = [receipt for receipt in log if str(receipt.get("id")).startswith(start)]
    if len(found) != 1:
        problem = f"{len(found)} receipts have an id" if found else "no receipt has an id"
        raise EvidenceRulesError(f'{problem} that starts with "{one_line(start, 40)}"; `evidence-rules log` lists them')
    return found[0]


def _latest_block(log: ReceiptLog, session: str) -> Receipt | None:
    latest = None
    for receipt in log:
        if receipt.get("verdict") in ("unbacked", "unknown") and str(receipt.get("session", "")).startswith(session):
            latest = receipt
    return latest


def _explanation(receipt: Receipt) -> Iterator[text.Line]:
    try:
        replay = Replay(receipt)
    except ReplayError as error:
        yield from receipt_lines(receipt)
        yield from _observations(receipt, {})
        yield [(f"This is the receipt alone, as {one_line(str(error), 1000)}.", "yellow")]
        return
    decision = replay.decide(replay.config.gate(), explain=True)
    yield from heading(receipt, replay.numbering)
    if replay.config.fingerprint() != receipt.get("rules"):
        yield [("  The rules or the release have changed since. This is today's decision.", "yellow")]
    _, *claims = text.decision("", decision, replay.numbering)
    yield from claims
    if not decision.claims:
        yield [("  The message makes no claim that counts.", "dim")]
    places = {id: f"{replay.numbering} {line}" for id, line in replay.lines_of_calls().items()}
    yield from _observations(receipt, places)
    for claim in replay.reopened:
        yield [("  still open from an earlier stop: ", "dim"), (f'"{one_line(claim.text, 140)}"', "")]
    for condition, setting in suggestions(replay, decision):
        yield []
        yield [(f"{condition}, put this in evidence-rules.toml and run `evidence-rules trust`:", "bold")]
        yield from ([(f"    {line}", "green")] for line in setting.splitlines())


def _observations(receipt: Receipt, places: dict[str, str]) -> Iterator[text.Line]:
    """Yield a line for each call that the work tree answered for. `places` says where the calls are, by id."""
    for seen in observations(receipt):
        call = places.get(str(seen.call_id)) or one_line(str(seen.call_id), 60)
        shown = ", ".join(one_line(path, 200) for path in seen.paths[:_PATHS_SHOWN])
        more = " and more" if len(seen.paths) > _PATHS_SHOWN else ""
        what = f"changed {shown}{more}" if seen.paths else "changed no file"
        yield [("  the work tree shows that ", "dim"), (f"the call at {call} {what}", "")]
