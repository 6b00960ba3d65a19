"""Chooses what to label next."""

from collections import Counter
from collections.abc import Container, Iterable
from random import Random

from attrs import frozen

from evidence_rules.decision import Verdict
from evidence_rules.evaluation.baselines import keyword
from evidence_rules.evaluation.labels import Answer, Stratum
from evidence_rules.evaluation.replay import answers_at, messages_by_line
from evidence_rules.events import Event
from evidence_rules.gate import Gate

AUDIT = 50


@frozen
class Pick:
    """A message to label."""

    file: str
    line: int
    text: str
    stratum: Stratum


def draw(
    transcripts: Iterable[tuple[str, Iterable[Event]]],
    gate: Gate | None = None,
    *,
    uncertain: int | None = None,
    blocked: int | None = None,
    audit: int | None = AUDIT,
    seed: int = 0,
    labelled: Container[tuple[str, int]] = (),
) -> list[Pick]:
    """Draw from the end-of-turn messages of named transcripts, leaving out the places already `labelled`.

    Each stratum gives up to the number named after it, or all that it has for None. The order is random too, so
    labels that stop part of the way down are still a random sample.
    """
    gate, population = gate or Gate(), []
    for file, transcript in transcripts:
        events = list(transcript)
        messages = messages_by_line(events)
        lines = {line for line, message in messages.items() if message.final and (file, line) not in labelled}
        cheap = keyword(events)
        for line, answer in answers_at(gate, events, lines).items():
            population.append((file, line, messages[line].text, _stratum(answer, cheap[line])))
    sizes = Counter(name for *_, name in population)
    limits, taken, picks = {"uncertain": uncertain, "blocked": blocked, "audit": audit}, Counter[str](), []
    generator = Random(seed)  # of its methods, only random() is promised to repeat in every release of Python
    for file, line, text, name in sorted(sorted(population), key=lambda _: generator.random()):
        if taken[name] != limits[name]:
            taken[name] += 1
            picks.append(Pick(file, line, text, Stratum(name, sizes[name], len(population))))
    return picks


def _stratum(answer: Answer, cheap: Answer) -> str:
    if answer.verdict is Verdict.UNBACKED:
        return "blocked"
    return "uncertain" if answer.verdict is Verdict.UNKNOWN or cheap.verdict.blocks else "audit"
