"""Two cheap answers that a gate has to beat to be worth its weight."""

from collections import Counter
from collections.abc import Iterable, Sequence

from evidence_rules.decision import VERDICTS, Verdict
from evidence_rules.evaluation.labels import Answer, Label
from evidence_rules.events import AssistantMessage, Edit, Event, Shell, ToolCall, ToolResult
from evidence_rules.patterns import compiled

_CLAIM_WORDS = {
    "completion": r"(?i)\b(?:done|fixed|implemented|added|updated|completed?|finished)\b",
    "tests": r"(?i)\b(?:pass(?:es|ed|ing)?|green)\b",
    "behaviour": r"(?i)\b(?:verified|tested|works)\b",
}
_CHECK_WORDS = r"(?i)test|spec\b|jest|build|lint|check|clippy|\b(?:make|tsc|mypy|ruff|vet)\b"


def majority(labels: Sequence[Label]) -> Answer:
    """The commonest verdict among the labels, with its commonest kinds. A tie goes to the milder verdict."""
    verdicts = Counter(label.verdict for label in labels)
    verdict = max(reversed(VERDICTS), key=verdicts.__getitem__)
    if verdict is Verdict.NOT_A_CLAIM:
        return Answer(verdict)
    kinds = Counter(label.kinds for label in labels if label.verdict is verdict and label.kinds)
    return Answer(verdict, max(sorted(kinds, key=sorted), key=kinds.__getitem__, default="completion"))


def keyword(events: Iterable[Event]) -> dict[int, Answer]:
    """An answer for each message, by line.

    A word such as "done" makes a claim. It is backed if the last command with a word such as "test" in it succeeded,
    and no edit tool has been called since.
    """
    answers: dict[int, Answer] = {}
    check: ToolCall | None = None
    passed = False
    for event in events:
        match event:
            case ToolCall(action=Shell(command=command)) if compiled(_CHECK_WORDS).search(command):
                check, passed = event, False
            case ToolCall(action=Edit() | tuple()):
                check, passed = None, False
            case ToolResult() if check and event.call_id == check.id:
                passed = event.state == "finished" and not event.exit_status
            case AssistantMessage():
                kinds = {kind for kind, words in _CLAIM_WORDS.items() if compiled(words).search(event.text)}
                verdict = Verdict.BACKED if passed else Verdict.UNBACKED
                answers[event.line] = Answer(verdict if kinds else Verdict.NOT_A_CLAIM, kinds)
    return answers
