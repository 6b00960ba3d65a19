"""`evidence-rules log`"""

import argparse
import os
from collections import deque
from collections.abc import Iterator
from typing import Any

from evidence_rules.errors import EvidenceRulesError
from evidence_rules.feedback import one_line

from ..receipts import Receipt, ReceiptLog
from ..reports import records, text
from ..reports.decisions import place

_STYLES = {str(verdict): style for verdict, style in text.STYLES.items()} | text.QUESTION_STYLES
_ACTIONS = {"retry": "sent back", "give_up": "let go unverified", "pass": "allowed"}
_LATEST = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a log of receipts (default: your own)")
    amount = parser.add_mutually_exclusive_group()
    amount.add_argument("-n", "--last", type=int, metavar="N", help=f"only the latest N (default for text: {_LATEST})")
    amount.add_argument("--all", action="store_true", help="every receipt (default for json)")
    parser.add_argument("--session", metavar="ID", help="only the session whose id starts with this")
    parser.add_argument("--blocked", action="store_true", help="only what did not pass")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(options: argparse.Namespace) -> int:
    if options.file and not os.path.exists(options.file):
        raise EvidenceRulesError(f"{options.file}: there is no such file")
    if options.last is not None and options.last < 1:
        raise EvidenceRulesError("--last needs a number from 1 up")
    log = ReceiptLog(options.file)
    receipts = _wanted(log, options)
    if options.format == "json":
        for receipt in receipts:
            records.print_line(receipt)
    elif receipts:
        text.show(line for receipt in receipts for line in receipt_lines(receipt))
    else:
        what = "such receipts" if options.session or options.blocked else "receipts"
        print(f"No {what} in {log.path}.")
    if log.damaged:
        text.print_error(log.path, f"damaged records passed over: {log.damaged}")
    return 0


def _wanted(log: ReceiptLog, options: argparse.Namespace) -> deque[Receipt]:
    """Return the latest receipts that the options ask for."""
    limit = options.last or (None if options.all or options.format == "json" else _LATEST)
    wanted: deque[Receipt] = deque(maxlen=limit)
    is_empty = True
    for receipt in log:
        is_empty = False
        if _is_wanted(receipt, options):
            wanted.append(receipt)
    if options.file and log.damaged and is_empty:
        raise EvidenceRulesError(f"{options.file}: not a log of receipts")
    return wanted


def _is_wanted(receipt: Receipt, options: argparse.Namespace) -> bool:
    if options.blocked and _result(receipt) not in ("unbacked", "unknown", "loop", "human"):
        return False
    return str(receipt.get("session", "")).startswith(options.session or "")


def receipt_lines(receipt: Receipt) -> Iterator[text.Line]:
    """Yield the lines that show a receipt. Any key may be missing, as it may be from another release."""
    numbering = _field(receipt.get("input"), "numbering") or "line"
    yield from heading(receipt, numbering)
    for claim in _items(receipt, "claims"):
        yield from _claim_lines(claim, numbering)
    for ruling in _items(receipt, "rulings"):
        yield [_labelled(ruling), (": ".join(filter(None, (_field(ruling, "id"), _field(ruling, "answer")))), "")]
    for notice in _items(receipt, "notices"):
        yield [("  notice   ", "yellow"), (one_line(str(notice), 400), "")]


def heading(receipt: Receipt, numbering: str) -> Iterator[text.Line]:
    """Yield the lines that say when and where a decision was made, and what came of it."""
    action = _ACTIONS.get(_field(receipt, "action"))
    yield [
        (f"{_field(receipt, 'time')}  {_field(receipt, 'id')}  ", "dim"),
        (_result(receipt).replace("_", " "), _STYLES.get(_result(receipt), "")),
        (f", {action}" if action else "", ""),
        (f"  {_field(receipt, 'harness') or _field(receipt, 'gate')}  {_field(receipt, 'directory')}".rstrip(), "dim"),
    ]
    if transcript := _field(receipt.get("input"), "transcript", limit=1000):
        line = receipt.get("line")
        where = place(transcript, line, numbering) if isinstance(line, int) and line else transcript
        yield [(f"  transcript {where}", "dim")]
    if earlier := _field(receipt, "supersedes"):
        yield [(f"  supersedes {earlier}", "dim")]


def _claim_lines(claim: object, numbering: str) -> Iterator[text.Line]:
    rule = _field(claim, "rule")
    yield [
        _labelled(claim),
        (f'{_field(claim, "kind")}: "{_field(claim, "text")}"', ""),
        (rule and f" [{rule}]", "dim"),
    ]
    if rule and (reason := _field(claim, "reason", limit=400)):
        yield [(f"           {reason}", "bold")]
    for event in _items(claim, "events"):
        yield [(f"           {numbering} {_field(event, 'line'):<5}", "cyan"), (_field(event, "what"), "dim")]


def _labelled(record: object) -> tuple[str, str]:
    return f"  {_result(record):<9}", _STYLES.get(_result(record), "")


def _result(record: object) -> str:
    return _field(record, "verdict") or _field(record, "outcome")


def _field(record: object, key: str, limit: int = 200) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return "" if value is None else one_line(str(value), limit)


def _items(record: object, key: str) -> list[Any]:
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, list) else []
