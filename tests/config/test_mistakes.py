import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules.errors import ConfigError
from evidence_rules_adapters.config import load_config
from evidence_rules_adapters.config.schema import schema_text
from evidence_rules_adapters.config.tables import ConfigFile

RULE = '[[rule]]\nid = "r"\n'


def mistakes(place, text, name="evidence-rules.toml"):
    path = place.write(text, name)
    with pytest.raises(ConfigError) as caught:
        load_config(trusted=True)
    return [line.removeprefix(f"{path}:") for line in str(caught.value).splitlines()]


def test_all_are_reported_together_with_their_places(place):
    text = """
        inrt = ["x"]
        [rules]
        disable = ["later-failur", "second"]
        [[rule]]
        id = "first"
        description = '''
        [[rule]]
        '''
        require.ran = "make"
        when.claim-kind = "test"
        [[rule]]
        id = "second"
        require.not.run-has-flags = ["--lf"]
        [hook]
        max_blocks = 3
    """
    assert mistakes(place, text) == [
        '1: inrt: unknown key "inrt"; did you mean "inert"?',
        '3: rules.disable: unknown rule "later-failur"; did you mean "later-failure"?',
        '10: rule[1].when: unknown kind of claim "test"; did you mean "tests"?',
        '13: rule[2].require.not.run-has-flags: unknown condition "run-has-flags"; did you mean "run-has-flag"?',
        '15: hook.max_blocks: unknown key "max_blocks"; did you mean "max-blocks"?',
    ]


def test_a_faulty_table_does_not_hide_a_wrong_name_in_the_next(place):
    text = '[[rule]]\nid = "a"\n[[rule]]\nid = "b"\nrequire.run-kind = "tests"'
    assert [line.split(": ")[:2] for line in mistakes(place, text)] == [
        ["1", "rule[1].require"],
        ["5", "rule[2].require"],
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("inert = [", "is not valid TOML"),
        ("inert =\u00a0[]", "there is a no-break space there"),
        ("inert = [“a”]", "there is a left double quotation mark there"),
        ("inert = 3", "inert: must be a list, not 3"),
        ("inert = ['']", "inert[1]: must not be empty"),
        ("inert = ['!keep.py']", "only *, ** and ? are special"),
        ("inert = ['*.{js,ts}']", "only *, ** and ? are special"),
        ("inert = ['*a*a*a*a*a*a*a*b']", "more than 6 wildcards"),
        ("version = 2", "a later one may read it"),
        ("hook.observe = 'false'", "must be true or false, not 'false'"),
        ("hook.max-blocks = true", "must be a whole number, not true"),
        ("hook.max-blocks = -1", "must be from 0 to 20"),
        ("hook = 3", "hook: must be a table"),
        ("rules.packs = ['strikt']", 'did you mean "strict"?'),
        ("rules.enable = 'latest-write'\nrules.warn = 'latest-write'", "also listed under disable or warn"),
        ("claims.behavior.needs = 'test'", 'did you mean "behaviour"?'),
        ("claims.tests.needs = 'tests'", 'unknown kind of check "tests"; did you mean "test"?'),
        ("[check]\ncommand = 'a'\nkind = 'test'", "needs double brackets"),
        ("[[check]]\ncommand = 'a'", "check[1].kind: is missing"),
        ("[[check]]\ncommand = ' '\nkind = 'test'", "command: must not be empty"),
        ("[[check]]\ncommand = 'a'\nkind = 'typecheck'", 'did you mean "types"?'),
        ("[[check]]\ncommand = 'a'\nkind = 'test'\nlanguages = 'pyton'", 'did you mean "python"?'),
        ("[[check]]\ncommand = 'a'\nkind = 'test'\npasses = '('", "is not a regular expression"),
        ("[[check]]\ncommand = 'a'\nkind = 'test'\nreports = 'x'", 'unknown key "reports"'),
        ("[[writer]]\ncommand = 'a'\nunchanged = '('", "unchanged: is not a regular expression"),
        ("claims.paid = { phrases = 'paid', patterns = '(' }", "is not a regular expression"),
        (RULE + "require.coverage-at-least = 800", "must be from 0 to 100"),
        (RULE + "require.checked-after-change = { files = 'a', kind = 'rendre' }", 'did you mean "render"?'),
        (RULE + "require.ran-after-change = { files = 'a', command = 'b', within = 'turns' }", 'did you mean "turn"?'),
        ("[[tool]]\nname = 'a'\naction = 'shell'\nstatus-pattern = 'x'", "needs one group"),
        ("advisor.timeout = 0", "timeout must be above 0"),
        (RULE + "require = {}", "names no condition"),
        (RULE + "require.any = []", "require.any: must not be empty"),
        (RULE + "require.ran = []", "require.ran: must not be empty"),
        (RULE + "require.run-is-whole = 'yes'", "must be true or false"),
        (RULE + "require.ran-after-change.files = 'a'", "ran-after-change.command: is missing"),
        (RULE + "require." + "not." * 30 + "ran = 'a'", "nested more than 16 deep"),
        ((RULE + "require.ran = 'a'\n") * 2, "also named"),
        ('"\\u001b[2J" = 1', 'unknown key "\ufffd[2J"'),
    ],
)
def test_one_mistake_is_one_line(place, text, wanted):
    [line] = mistakes(place, text)
    assert wanted in line


def test_places_in_pyproject(place):
    assert mistakes(place, "[project]\n[tool.evidence-rules]\ninrt = []", "pyproject.toml") == [
        '3: tool.evidence-rules.inrt: unknown key "inrt"; did you mean "inert"?'
    ]
    assert 'did you mean "evidence-rules"' in mistakes(place, "[tool.evidence_rules]", "pyproject.toml")[0]


def test_a_command_stops_with_status_2(place):
    (place.project / "evidence-rules.toml").write_bytes("inert = []".encode("utf-16"))
    status, out, err = place.run("check", place.transcript("say Hello."))
    assert (status, out) == (2, "")
    assert err.endswith("is not UTF-8 text; save it as UTF-8\n")


KEYS = st.sampled_from(
    [
        "rule",
        "rules",
        "check",
        "claims",
        "tool",
        "hook",
        "advisor",
        "then",
        "id",
        "require",
        "when",
        "not",
        "any",
        "ran",
        "kind",
        "name",
    ]
)
VALUES = st.recursive(
    st.sampled_from(["test", "", 1, True, 0.5]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_table_gives_settings_or_placed_mistakes(table):
    for where, problem in ConfigFile("", table).errors:
        assert where[0] in table
        assert problem.startswith(("must ", "is ", "unknown ", "names no "))


def test_the_schema_has_the_keys_that_a_file_may_have():
    definitions = json.loads(schema_text())["definitions"]
    assert definitions["Checker"]["required"] == ["command", "kind"]
    assert set(definitions["Writer"]["properties"]) == {"command", "writes", "only-with", "unless", "unchanged"}
    assert definitions["RuleTable"]["required"] == ["id", "require"]
    assert "run-has-flag" in definitions["Condition"]["properties"]
