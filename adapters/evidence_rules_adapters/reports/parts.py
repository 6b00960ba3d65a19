"""One file's part of a report. It is made where the file was judged, so that little has to travel."""

import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import frozen

from evidence_rules import Gate
from evidence_rules.events import Event

from ..auditing import Audit, Totals
from ..auditing.running import internal_error
from . import records, text, totals

if TYPE_CHECKING:
    from .advice import Consultation


class Part(NamedTuple):
    path: str
    error: str | None
    totals: Totals
    lines: list[text.Line]  # for text
    data: str  # for JSON and HTML


@frozen
class Renderer:
    format: str
    gate: Gate
    only_blocked: bool = False
    consult: "Callable[[Iterable[Event]], Consultation | None] | None" = None

    def __call__(self, audit: Audit) -> Part:
        try:
            return self._part(audit)
        except Exception as error:
            return self._part(Audit(audit.path, error=internal_error(error)))

    def _part(self, audit: Audit) -> Part:
        advice = self.consult(audit.events) if self.consult and audit.adapter else None
        lines, data = [], ""
        if self.format == "json":
            data = json.dumps(_record(audit, advice))
        elif self.format == "text":
            shown = [each for each in audit.decisions if each.blocked] if self.only_blocked else audit.decisions
            if advice:
                lines = list(advice.audit(audit.path, shown))
                lines += [[]] * bool(lines)
            else:
                lines = [line for each in shown if each.claims for line in (*text.decision(audit.path, each), [])]
        elif not audit.skipped:
            from .timeline import embedded

            data = embedded(audit, self.gate, advice)
        return Part(audit.path, audit.error, Totals.of(audit), lines, data)


def _record(audit: Audit, advice: "Consultation | None") -> dict[str, Any]:
    if not audit.adapter:
        return {"path": audit.path} | ({"skipped": audit.skipped} if audit.skipped else {"error": audit.error})
    decisions = [records.decision(each) | (advice.record(each) if advice else {}) for each in audit.decisions]
    record = {
        "path": audit.path,
        "adapter": audit.adapter,
        "decisions": decisions,
        "census": totals.census(audit.census),
    }
    return record | (advice.summary() if advice else {})
