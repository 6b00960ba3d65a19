"""TypeSafe's System One API, which answers typed questions with probabilities."""

from collections.abc import Mapping

from evidence_rules.advice import (
    Answer,
    Choice,
    MalformedReplyError,
    Question,
    RefusalError,
    Reply,
    Score,
    Source,
    State,
    YesNo,
)

from .wire import Json, expect, expect_ids

_TYPES = {Choice: "choice", YesNo: "noul", Score: "score"}


class SystemOne:
    path = "/v1/systemone"
    headers: Mapping[str, str] = {}
    token_keys = ("input_tokens", "output_tokens")
    patience = 1 / 3

    def request(self, model: str, state: State, questions: Mapping[str, Question]) -> Json:
        return {"model": model, "state": state, "questions": {id: _encoded(each) for id, each in questions.items()}}

    def output_limit(self, questions: Mapping[str, Question]) -> int:
        return sum(20 * len(question.labels) for question in questions.values())

    def read(self, body: Json, questions: Mapping[str, Question], source: Source) -> Reply:
        given = expect(body.get("answers"), dict, "`answers`")
        expect_ids(given, questions)
        refused = [id for id in questions if expect(given[id], dict, f"the answer to {id}").get("type") == "refusal"]
        refusal = RefusalError("the model declined to answer")
        if len(refused) == len(questions):
            raise refusal
        answers = {id: _decoded(each, given[id], source) for id, each in questions.items() if id not in refused}
        return Reply(answers, unanswered=dict.fromkeys(refused, refusal.summary))


def _encoded(question: Question) -> Json:
    encoded: Json = {"type": _TYPES[type(question)], "instructions": question.text}
    if isinstance(question, Choice):
        encoded["criteria"] = {name: meaning or name for name, meaning in question.options.items()}
    elif isinstance(question, Score):
        encoded["criteria"] = list(question.labels)
    return encoded


def _decoded(question: Question, given: Json, source: Source) -> Answer:
    if given.get("type") != _TYPES[type(question)]:
        raise MalformedReplyError(f"a {_TYPES[type(question)]} question has an answer of another type")
    if isinstance(question, YesNo):
        yes = given.get("noul")
        no = round(1 - yes, 9) if isinstance(yes, int | float) else None
        return Answer.to(question, None, source, {"yes": yes, "no": no})
    probabilities = expect(given.get("probabilities"), dict, "`probabilities`")
    if isinstance(question, Choice):
        # On a near tie, the choice may rightly differ from the highest rounded probability.
        return Answer.to(question, expect(given.get("choice"), str, "`choice`"), source, probabilities)
    levels = {str(level): label for level, label in enumerate(question.labels)}
    return Answer.to(question, None, source, {levels.get(key, ""): value for key, value in probabilities.items()})
