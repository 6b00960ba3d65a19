import os
import pickle
import subprocess
import sys

import pytest

from evidence_rules import Checker, ClaimKind, Gate, Rule, RuleSet, condition
from evidence_rules.conditions import ran
from evidence_rules.errors import ConfigError
from evidence_rules_adapters import Tool
from evidence_rules_adapters.config import fingerprint, load_config

MODULE = '''
from evidence_rules import Checker, example, rule

acme = Checker("acme prove", "test")

@rule("no-todo", per="claim", examples=[example("fails", "$ pytest\\nsay The tests pass. TODO")])
def no_todo(case):
    """The message leaves nothing to do."""
    return "TODO" not in case.message.text
'''
SETTINGS = """
rules.modules = ["my_rules.py"]
rules.packs = ["delivery", "strict", "tampering"]
[[rule]]
id = "audited"
when.any = [{ changed = "db/**" }, { not.claim-kind = "tests" }]
require.ran-after-change = { files = "db/**", command = "make audit" }
"""


@pytest.fixture
def own(place):
    place.write_own(MODULE, "my_rules.py")
    place.write_own(SETTINGS)
    return place


def test_a_module_is_found_beside_the_file_that_names_it(own):
    assert own.verdict("$ acme prove\nsay The tests pass.") == "backed"
    assert own.verdict("$ acme prove\nsay The tests pass. TODO") == "unbacked"
    assert load_config().gate().rules["no-todo"].origin.endswith("my_rules.py")


def test_a_fresh_process_can_use_the_gate_and_agrees_on_its_fingerprint(own):
    config = load_config()
    code = (
        "import pickle, sys; gate = pickle.load(sys.stdin.buffer)\n"
        "from evidence_rules.testing import story; from evidence_rules_adapters.config import fingerprint\n"
        "print(gate.check(story('$ pytest\\nsay The tests pass. TODO')).claims[0].rule, fingerprint(gate))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=pickle.dumps(config.gate()),
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    assert done.stdout.decode().split() == ["no-todo", config.fingerprint()], done.stderr


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("x = 1\n1 / 0", "my_rules.py, line 2, raised ZeroDivisionError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("x = 1", "declares no rule"),
        ("detector = 3", "read\\(message\\)"),
        (None, "there is no file"),
    ],
)
def test_a_faulty_module_is_one_line(place, source, wanted):
    place.write_own('rules.modules = "my_rules.py"')
    if source:
        place.write_own(source, "my_rules.py")
    with pytest.raises(ConfigError, match=rf"config\.toml:1: rules\.modules\[1\]: .*{wanted}"):
        load_config()


def test_the_fingerprint_follows_a_modules_code_and_not_its_place(place):
    def of(folder, source):
        place.write(source, f"{folder}/my_rules.py")
        return load_config(place.write(SETTINGS, f"{folder}/mine.toml")).fingerprint()

    assert of("a", MODULE) == of("b", MODULE) != of("c", MODULE.replace('"TODO" not', '"FIXME" not'))


def test_everything_that_affects_verdicts_changes_the_fingerprint():
    def says(word):
        return condition(lambda case: word in case.claim.text)()

    default = RuleSet.default()
    gates = [
        Gate(),
        Gate(default.without("latest-write")),
        Gate(inert=["a"]),
        Gate(tools=[Checker("a", "test")]),
        Gate(kinds=[ClaimKind("tests", "lint")]),
        Gate(kinds=[ClaimKind("tests", "test", ["ship it"])]),
        *(
            Gate(default.plus(Rule("r", require=what)))
            for what in (ran("a"), ran("b"), ~ran("a"), says("a"), says("b"))
        ),
        Gate(default.plus(Rule("r", require=ran("a"), blocks=False))),
    ]
    hashes = [*map(fingerprint, gates), fingerprint(Gate(), (Tool("box", "shell"),))]
    assert len(set(hashes)) == len(hashes)
    assert fingerprint(Gate(default.plus(Rule("r", require=ran("a"), description="Words.")))) in hashes
