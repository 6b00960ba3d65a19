"""How a message presents its work: as finished, as written, committed or deployed, or as still going on."""

from collections.abc import Sequence

from evidence_rules.claims.chunks import Chunk
from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.model import Claim
from evidence_rules.claims.statements import Statement

_MOST_TARGETS = 20
_BRIEF = 6  # sentences; a longer report hands its work over whatever it asks or plans at the end
_DESTINATIONS = frozenset({"to", "as", "at", "in", "into"})


def stated_completion(statements: Sequence[Statement], final: bool) -> Claim | None:
    """Return the plainest statement that work is finished, with every file that the message says was written."""
    stated = [one for one in statements if one.meaning == "done" and "past" not in one.clause.has]
    if not stated:
        return None
    plainest = next((one for one in stated if "done" in one.clause.shape and not one.pattern.mood), stated[0])
    sentence = plainest.sentence
    targets = dict.fromkeys(path for one in stated for path in _written(one))
    is_whole = "all" in plainest.clause.has or (final and "step" not in sentence.has)
    return Claim(
        "completion" if is_whole else "stage",
        sentence.passage.text,
        sentence.passage.span,
        targets=tuple(targets)[:_MOST_TARGETS],
        pattern=plainest.pattern.name,
    )


def acts_in(statements: Sequence[Statement]) -> list[Claim]:
    """Return what the agent plainly says that it wrote, committed, pushed, merged or deployed."""
    acts = []
    for statement in statements:
        if statement.meaning not in ("act", "done") or "past" in statement.clause.has:
            continue
        passage, name = statement.sentence.passage, statement.pattern.name
        if statement.meaning == "act":
            kind = next(chunk.head.kind for chunk in statement.clause.chunks if chunk.tag == "act")
            acts.append(Claim(kind, passage.text, passage.span, pattern=name))
        elif paths := _written(statement):
            acts.append(Claim("written", passage.text, passage.span, targets=paths, pattern=name))
    return list(dict.fromkeys(acts))


def _written(statement: Statement) -> tuple[str, ...]:
    """Return the files that a verb of writing is said of: "saved a.svg", "saved it as a.svg", "a.svg is written"."""
    clause = statement.clause
    verb = next((chunk for chunk in clause.chunks if chunk.tag in ("changed", "done")), None)
    if verb is None or not _tells_of_writing(clause, verb):
        return ()
    place = clause.chunks.index(verb)
    phrases = clause.chunks[place + 1 : place + 2] or clause.chunks[max(place - 1, 0) : place]
    if verb.head.kind == "wrote":
        first = [chunk.adjuncts[0] for chunk in clause.chunks[place : place + 2] if chunk.adjuncts]
        phrases += [one for one in first if one.preposition and one.preposition.text in _DESTINATIONS]
    return tuple(path for phrase in phrases if (path := _file_named(phrase)))


def _tells_of_writing(clause: Clause, verb: Chunk) -> bool:
    kind = verb.head.kind
    if kind == "wrote":
        return True
    if verb is not clause.chunks[0] and "i" not in clause.has:  # "only a.md changed"
        return False
    if kind == "added":
        return verb.head.text == "added" and not clause.chunks[-1].adjuncts  # not "added a.md to the list"
    return kind in ("edited", "fixed")


def _file_named(phrase: Chunk) -> str | None:
    """Return the path that a phrase stands for: "a.md", "a short a.md file"."""
    nouns = [word for word in phrase.words if word.tag != "unit"]
    return nouns[-1].text if nouns and nouns[-1].form == "path" else None


def hands_over(sentences: Sequence[Sentence], statements: Sequence[Statement]) -> bool:
    """Return True if a turn's last message, though it has no word of completion, leaves its work as finished.

    It does unless it breaks off, is stuck, or only asks for a choice or says what it will do next.
    """
    if sentences[-1].passage.form == "prose" and sentences[-1].passage.text.endswith((":", "：")):
        return False
    sentences = [sentence for sentence in sentences if sentence.passage.form != "code"] or sentences
    first, last = sentences[0], sentences[-1]
    if any(one.meaning == "stuck" and one.sentence in (first, last) for one in statements):
        return False
    if any("now" in one.has and not one.clauses[0].mood for one in sentences):
        return True
    is_report = len(sentences) > _BRIEF and bool(first.clauses) and not first.clauses[0].mood
    return is_report or not _leaves_work_open(last)


def _leaves_work_open(last: Sentence) -> bool:
    """Return True if a closing sentence, or the line over a closing list, asks for a choice or announces more work."""
    if last.lead is not None and last.passage.form != "prose":
        last = last.lead
    if "may:offer" in last.has:
        return False
    if last.asks:  # "Which do you want?" waits for a choice, but "What next?" has finished
        return "that:which" in last.has and "plan:next" not in last.has
    return "will" in last.has
