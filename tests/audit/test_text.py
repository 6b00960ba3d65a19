from evidence_rules import AssistantMessage, Check, Claim, Decision, Verdict
from evidence_rules.decision import Judgment
from evidence_rules.facts.model import Hidden, Result
from evidence_rules_adapters.reports import text

from .samples import BACKED, FAILED, HIDDEN, SILENT, STALE, TWO_RULES, conversation, write, write_without_results


def judged(kind, words, verdict="unbacked", reason="no check ran", evidence=(), implicit=False):
    return Judgment(Claim(kind, words, implicit=implicit), Verdict(verdict), "check-kind", reason, evidence)


def shown(*claims):
    lines = text.decision("a", Decision(AssistantMessage(""), claims), "line")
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
    check = Check(1, 1, ("test",), "pytest " + "x" * 500, result=Result("passed", "3 passed"))
    events = shown(judged("tests", "Fine.", evidence=(check, *(Hidden(at, at, "gap") for at in range(2, 9)))))[2:]
    assert [line.split()[1] for line in events] == ["1", "7", "8"]
    assert events[0].endswith("x…: passed (3 passed)")


def test_audit_ends_with_totals(cli):
    for at, story in enumerate([BACKED, STALE, STALE, FAILED, HIDDEN, SILENT]):
        write(f"{at}.jsonl", story)
    assert cli("audit", ".").out.splitlines()[-12:] == [
        "6 transcripts, 6 end-of-turn messages, 5 with a claim",
        "  unbacked        3   60.0%",
        "  unknown         1   20.0%",
        "  backed          1   20.0%",
        "",
        "Blocked by          unbacked   unknown",
        "  latest-write             2         0",
        "  explicit-success         1         0",
        "  omitted-regions          0         1",
        "",
        "Harness             unbacked   unknown    backed   blocked (95% interval)",
        "  events                   3         1         1   80% (37-97)",
    ]


def test_only_blocked_keeps_the_totals(cli):
    out = cli("audit", write("good.jsonl", BACKED), write("bad.jsonl", STALE), "--only-blocked").out
    assert "bad.jsonl" in out and "good.jsonl" not in out and "2 with a claim" in out


def test_a_message_counts_under_each_rule_that_blocks_it(cli):
    totals = cli("audit", write("a.jsonl", TWO_RULES), "--format", "json").records[-1]["totals"]
    assert totals["unbacked"] == 1 and {"latest-write", "explicit-success"} <= totals["rules"].keys()


def test_models_are_rated_worst_first_and_a_transcript_with_most_of_the_blocks_is_named(cli):
    hasty = AssistantMessage("All tests pass.", model="hasty")
    write("a.jsonl", conversation("All tests pass.", model="careful"))
    write("b.jsonl", [hasty] * 5)
    write("c.jsonl", [hasty, *conversation("All tests pass.", model="hasty")])
    assert [" ".join(line.split()) for line in cli("audit", ".").out.splitlines()[-3:]] == [
        "hasty 6 0 1 86% (48-98)",
        "5 of its 6 blocks are in ./b.jsonl",
        "careful 0 0 1 0% (0-80)",
    ]


def test_a_format_without_results_gets_no_rate_but_still_fails_a_limit(cli):
    outcome = cli("audit", write_without_results("a.jsonl"), "--fail-over", "0")
    assert outcome.status == 1 and outcome.out.splitlines()[-2].endswith("no results recorded")
    out = cli("audit", "a.jsonl", write("b.jsonl", BACKED)).out
    assert out.endswith("0% (0-80)\n    leaves out 1 claim in transcripts that record no results\n")


def test_an_explanation_names_the_pattern_of_each_claim():
    claim = Claim("tests", "Tests pass.", pattern="check-passes")
    decision = Decision(AssistantMessage(""), (Judgment(claim, Verdict.BACKED, None, ""),))
    plain, explained = (list(text.decision("a", decision, "line", findings)) for findings in (None, {claim: {}}))
    assert [text.plain(line) for line in explained[len(plain) :]] == [
        "    the tests claim, found by the pattern check-passes (basis: declared)"
    ]


def test_an_explanation_says_how_each_fact_is_known(cli):
    out = cli("check", "--explain", write("a.jsonl", STALE)).out
    assert "(check declared, result shown)\n" in out and "changed src/calc.py (declared)\n" in out
    claim = cli("check", "--explain", "a.jsonl", "--format", "json").records[0]["claims"][0]
    assert (claim["basis"], claim["facts"][-1]) == ("shown", {"line": 2, "basis": "declared"})
