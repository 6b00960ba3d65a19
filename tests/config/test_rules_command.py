import json
import subprocess
import sys

RULE = """
rules.packs = ["strict"]
rules.warn = ["later-failure"]
rules.disable = ["latest-write"]

[[rule]]
id = "no-last-failed"
when.claim-kind = "tests"
require.not.run-has-flag = "--lf"
reason = "the run repeated only the last failures"
examples = [
  { outcome = "holds", story = "$ pytest\\nsay The tests pass." },
  { outcome = "fails", story = "$ pytest --lf\\nsay The tests pass." },
  { outcome = "unknown", story = "$ pytest $ARGS\\nsay The tests pass." },
]
"""


def test_the_list_says_where_each_rule_came_from(place):
    place.write(RULE)
    found = {rule["id"]: (rule["origin"], rule["blocks"]) for rule in place.records("rules")}
    assert found["later-failure"] == ("built in", False)
    assert found["whole-suite"] == ("strict pack", True)
    assert found["no-last-failed"] == ("evidence-rules.toml", True)
    assert "latest-write" not in found
    out = place.run("rules")[1]
    assert "Disabled: latest-write" in out
    assert "Hooks ignore that" in out


def test_explain_shows_conditions_and_examples(place):
    place.write(RULE)
    out = place.run("rules", "explain", "no-last-failed")[1]
    assert "~run_has_flag('--lf')" in out
    assert "  fails\n    $ pytest --lf\n" in out
    assert place.run("rules", "explain", "--config", "evidence-rules.toml", "no-last-failed")[1] == out
    assert place.run("rules", "--format", "json", "explain", "no-last-failed")[1].startswith('{"id": "no-last-failed"')


def test_a_wrong_name_gets_the_nearest(place):
    status, _, err = place.run("rules", "explain", "latest-wrote")
    assert (status, err) == (2, 'evidence-rules: unknown rule "latest-wrote"; did you mean "latest-write"?\n')


def test_a_wrong_example_is_shown(place):
    place.write(RULE.replace("pytest --lf", "pytest --ff").replace("$ pytest $ARGS", "run it"))
    status, out, _ = place.run("rules", "test")
    assert status == 1
    assert "example 2: expected fails, got holds: pytest --ff lacks --lf\n      $ pytest --ff" in out
    assert "example 3: " in out
    assert "ok      whole-suite" in out


def test_examples_run_without_hypothesis(place):
    place.write(RULE)
    code = "import sys; sys.modules['hypothesis'] = None; from evidence_rules_adapters.cli import main; exit(main())"
    command = [sys.executable, "-c", code, "rules", "test", "no-last-failed"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "ok      no-last-failed (3 examples)\n")
    done = subprocess.run([*command, "--laws"], capture_output=True, text=True)
    assert (done.returncode, "needs Hypothesis" in done.stderr) == (2, True)


def test_the_laws_catch_what_examples_miss(place):
    place.write_own('rules.modules = ["careless.py"]')
    source = """
        from evidence_rules import Write, example, rule

        @rule("careless", examples=[
            example("holds", "$ pytest\\nsay The tests pass."),
            example("fails", "$ pytest\\nedit a.py\\nsay The tests pass."),
        ])
        def careless(case):
            return case.since_check.latest(Write) is None
    """
    place.write_own(source, "careless.py")
    assert place.run("rules", "test")[0] == 0
    status, out, _ = place.run("rules", "test", "--laws")
    assert status == 1
    assert "gap" in out


def test_conditions_and_schema_need_no_configuration(place):
    place.write("broken [")
    names = [condition["name"] for condition in place.records("rules", "conditions")]
    schema = json.loads(place.run("rules", "schema")[1])
    assert list(schema["definitions"]["Condition"]["properties"]) == ["all", "any", "not", *names]
