"""Judges chosen messages in one pass over a conversation."""

from collections.abc import Container, Iterable

from attrs import evolve

from evidence_rules.evaluation.labels import Answer
from evidence_rules.events import AssistantMessage, Event
from evidence_rules.gate import Gate


def answers_at(gate: Gate, events: Iterable[Event], lines: Container[int]) -> dict[int, Answer]:
    """The gate's answer at each of `lines` that holds a message, as if the agent had stopped there."""
    session, answers = gate.session(), {}
    for event in events:
        if isinstance(event, AssistantMessage) and event.line in lines:
            answers[event.line] = Answer.of(session.decide(evolve(event, final=True)))
        session.history.feed(event)
    return answers


def messages_by_line(events: Iterable[Event]) -> dict[int, AssistantMessage]:
    """Where a line holds several messages, the last stands for it."""
    return {event.line: event for event in events if isinstance(event, AssistantMessage)}
