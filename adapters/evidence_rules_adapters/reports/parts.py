"""One file's part of an audit's report, and a progress bar while the parts arrive."""

import json
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import frozen

from evidence_rules import Gate
from evidence_rules.events import Event
from evidence_rules.feedback import one_line

from ..auditing import Audit, Totals
from ..auditing.running import cause
from . import markdown, records, text, totals

if TYPE_CHECKING:
    from .advice import Consultation

_DELAY, _PAUSE = 0.5, 0.1  # seconds before the bar is first drawn, and between drawings


class Part(NamedTuple):
    path: str
    error: str | None
    totals: Totals
    content: list[Any]  # a `Line` each for text, and strings for the other formats


@frozen
class Renderer:
    """Makes a file's part where the file was judged, so that little has to travel."""

    format: str
    gate: Gate
    only_blocked: bool = False
    with_message: bool = False
    consult: "Callable[[Iterable[Event]], Consultation | None] | None" = None

    def __call__(self, audit: Audit) -> Part:
        try:
            return self._part(audit)
        except Exception as error:
            return self._part(Audit(audit.path, error=cause(error)))

    def _part(self, audit: Audit) -> Part:
        advice = self.consult(audit.events) if self.consult and audit.adapter else None
        render = {"text": self._text, "json": self._json, "markdown": self._markdown, "html": self._html}[self.format]
        return Part(audit.path, audit.error, Totals.of(audit), list(render(audit, advice)))

    def _text(self, audit: Audit, advice: "Consultation | None") -> Iterator[text.Line]:
        for decision in audit.decisions:
            claims = decision.claims or (advice and advice.sees_claim(decision))
            if decision.blocked or (claims and not self.only_blocked):
                yield from text.decision(audit.path, decision, audit.numbering)
                yield from advice.lines(decision) if advice else ()
                yield []
        if advice and (problems := list(advice.problems())):
            yield from [[(one_line(audit.path, 1000), "bold")], *problems, []]

    def _json(self, audit: Audit, advice: "Consultation | None") -> Iterator[str]:
        record: dict[str, Any] = {"skipped": audit.skipped} if audit.skipped else {"error": audit.error}
        if audit.adapter:
            decisions = [
                records.decision(each, with_message=self.with_message) | (advice.record(each) if advice else {})
                for each in audit.decisions
            ]
            record = {"adapter": audit.adapter, "numbering": audit.numbering, "decisions": decisions}
            record |= {"census": totals.census(audit.census), **(advice.summary() if advice else {})}
        yield json.dumps({"path": audit.path} | record)

    def _markdown(self, audit: Audit, advice: "Consultation | None") -> Iterator[str]:
        if audit.error:
            yield markdown.error(audit.path, audit.error)
        for decision in audit.decisions:
            if decision.blocked:
                advised = markdown.block(advice.lines(decision) if advice else ())
                yield markdown.decision(audit.path, decision, audit.numbering) + advised
        if advice and (problems := markdown.block(advice.problems())):
            yield problems

    def _html(self, audit: Audit, advice: "Consultation | None") -> Iterator[str]:
        from .html import embedded

        if not audit.skipped:
            yield embedded(audit, self.gate, advice)


def tracked(parts: Iterable[Part], count: Callable[[], int]) -> Generator[Part, None, None]:
    """Yield the parts. On a terminal, work that takes long gets a bar, which makes way for whatever is printed."""
    if not sys.stderr.isatty():
        yield from (part for part in parts)  # so that closing this leaves `parts` open
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    # With no thread of its own, the bar is safe beside a fork.
    bar = Progress(
        *("Auditing", BarColumn(), MofNCompleteColumn(), "files", TimeRemainingColumn()),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, due = None, monotonic() + _DELAY
    try:
        for done, part in enumerate(parts, 1):
            hidden = part.error or (part.content and sys.stdout.isatty())
            if hidden and bar.live.is_started:
                bar.stop()
            yield part
            if monotonic() >= due or (hidden and task is not None):
                task = bar.add_task("", total=count()) if task is None else task
                bar.update(task, completed=done, refresh=True)
                bar.start()
                due = monotonic() + _PAUSE
    finally:
        if bar.live.is_started:
            bar.stop()
