from evidence_rules import AssistantMessage, Check, Claim, Decision, Verdict
from evidence_rules.decision import Judgment
from evidence_rules.facts.model import Hidden
from evidence_rules_adapters.reports import text

from .samples import BACKED, FAILED, HIDDEN, SILENT, STALE, write


def judged(kind, words, verdict="unbacked", reason="no check ran", evidence=(), implicit=False):
    return Judgment(Claim(kind, words, implicit=implicit), Verdict(verdict), "check-kind", reason, evidence)


def shown(*claims):
    lines = text.decision("a", Decision(AssistantMessage(""), claims))
    return ["".join(words for words, _ in line) for line in lines][1:]


def test_claims_with_one_reason_are_told_once():
    assert shown(judged("tests", "All good."), judged("lint", "All good."), judged("completion", "Done.")) == [
        '  unbacked tests, lint: "All good."',
        '           completion: "Done."',
        "           no check ran [check-kind]",
    ]


def test_an_implied_completion_shows_only_where_it_adds_something():
    tests, implied = judged("tests", "Tests pass.", "backed"), judged("completion", "Tests pass.", implicit=True)
    assert shown(tests, judged("completion", "Tests pass.", "backed", "other", implicit=True)) == shown(tests)
    assert shown(tests, implied) == [
        "  unbacked implied completion: the turn ends as if its changes were finished",
        "           no check ran [check-kind]",
        '  backed   tests: "Tests pass."',
    ]
    assert shown(implied)[0] == '  unbacked implied completion: "Tests pass."'


def test_the_check_and_its_result_survive_many_events_and_a_long_command():
    check = Check(1, 1, ("test",), "pytest " + "x" * 500, result="passed", detail="3 passed")
    events = shown(judged("tests", "Fine.", evidence=(check, *(Hidden(at, at, "gap") for at in range(2, 9)))))[2:]
    assert [line.split()[1] for line in events] == ["1", "7", "8"]
    assert events[0].endswith("x…: passed (3 passed)")


def test_audit_ends_with_totals(cli):
    for at, story in enumerate([BACKED, STALE, STALE, FAILED, HIDDEN, SILENT]):
        write(f"{at}.jsonl", story)
    assert cli("audit", ".").out.splitlines()[-9:] == [
        "6 transcripts, 6 messages, 5 with a claim",
        "  unbacked        3   60.0%",
        "  unknown         1   20.0%",
        "  backed          1   20.0%",
        "",
        "Blocked by          unbacked   unknown",
        "  latest-write             2         0",
        "  explicit-success         1         0",
        "  omitted-regions          0         1",
    ]


def test_only_blocked_keeps_the_totals(cli):
    out = cli("audit", write("good.jsonl", BACKED), write("bad.jsonl", STALE), "--only-blocked").out
    assert "bad.jsonl" in out and "good.jsonl" not in out and "2 with a claim" in out
