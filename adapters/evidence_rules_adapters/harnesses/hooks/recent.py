"""Judge a conversation by its latest turns, where the earlier ones provably play no part."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evidence_rules import Decision, Gate, Session
from evidence_rules.events import Event
from evidence_rules.facts.history import History


def decide_on_excerpt(gate: Gate, events: Sequence[Event], decide: Callable[[Session], Decision]) -> Decision | None:
    """Return what `decide` gives for the whole conversation, or None if it asks about anything before the excerpt."""
    anchor, prompt, *rest, _ = events
    session = gate.session()
    history = session.history = _Recent(session.history.toolbox, gate.inert)
    history.feed(anchor)
    history.feed(prompt)
    history.start = history.turn.start
    for event in rest:
        history.feed(event)
    decision = decide(session)
    return None if history.ran_out or history.texts.missed else decision


class _Recent(History):
    """Apart from the texts of scripts, this is the only way in which a question reaches an earlier turn."""

    start, ran_out = 0, False

    def newest_first(self, key: object, after: int = -1) -> Iterator[Any]:
        yield from super().newest_first(key, after)
        self.ran_out |= after < self.start
