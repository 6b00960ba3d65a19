"""The protocol of whatever answers typed questions."""

from collections.abc import Mapping
from typing import Protocol, TypeAlias

from attrs import field, frozen

from evidence_rules.advice.questions import Answer, Question
from evidence_rules.advice.usage import Usage

State: TypeAlias = Mapping[str, object]  # anything that JSON can hold


@frozen
class Reply:
    """Each question's id is in `answers`, or in `unanswered` with the reason.

    `usage` has one entry for each advisor that was asked. `failures` are those that a cascade went on past.
    """

    answers: Mapping[str, Answer]
    usage: tuple[Usage, ...] = ()
    unanswered: Mapping[str, str] = field(factory=dict)
    failures: tuple[str, ...] = ()

    def why_unanswered(self, id: str) -> str:
        return self.unanswered.get(id, f"missing answer: none for {id}")


class Advisor(Protocol):
    """Answers questions about a state, or raises an `AdvisorError`."""

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply: ...


async def ask_async(advisor: Advisor, state: State, questions: Mapping[str, Question]) -> Reply:
    """Ask any advisor without blocking the event loop."""
    import asyncio

    return await asyncio.to_thread(advisor.ask, state, questions)
