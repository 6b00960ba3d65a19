"""`evidence-rules rules [explain|test|conditions|schema]`"""

import argparse
from importlib.util import find_spec

from evidence_rules import EvidenceRulesError, Rule
from evidence_rules.errors import ConfigError

from ..config import Config, load_config
from ..config.validation import unknown
from ..reports import records, text
from ..reports import rules as report
from .options import add_config_option, config_from

_ACTIONS = {
    "list": "the rules in force, and where each came from (the default)",
    "explain": "what each named rule asks, with its examples",
    "test": "run the examples of the named rules, or of all your own",
    "conditions": "the named conditions that rules are made of",
    "schema": "the JSON Schema of a configuration file",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    _add_options(parser)
    parser.set_defaults(action="list", ids=[], format="text")
    for name, summary in _ACTIONS.items():
        # Without defaults of its own, an action keeps the options that were given before its name.
        action = actions.add_parser(name, help=summary, description=summary, argument_default=argparse.SUPPRESS)
        _add_options(action)
        if name in ("explain", "test"):
            action.add_argument("ids", nargs="*", metavar="RULE", default=[], help="a rule's id")
        if name == "test":
            action.add_argument(
                "--laws", action="store_true", default=False, help="also try the laws (needs Hypothesis)"
            )
    parser.epilog = "Exit status: 0, 1 if a rule fails its test, 2 bad usage or configuration."


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), help="default: text")
    add_config_option(parser)


def run(options: argparse.Namespace) -> int:
    action, ids, as_json = options.action, options.ids, options.format == "json"
    if action == "schema":
        from ..config.schema import schema_text

        print(schema_text(), end="")
        return 0
    if action == "conditions":
        _show(report.conditions(), report.condition_lines, as_json)
        return 0
    config = config_from(options)
    rules = [_named(id, config) for id in ids] or list(config.gate().rules)
    if action == "test":
        return _test(rules if ids else _own_or_all(rules), config, options.laws, as_json)
    _show([report.rule(rule) for rule in rules], report.explanation if action == "explain" else report.listing, as_json)
    if action == "list" and not as_json:
        text.show(report.other_settings(config, _hook_notices(options, config)))
    return 0


def _own_or_all(rules: list[Rule]) -> list[Rule]:
    return [rule for rule in rules if report.origin(rule) != report.BUILT_IN] or rules


def _named(id: str, config: Config) -> Rule:
    rules = config.gate().rules
    if id in config.disabled:
        raise ConfigError(f"the rule {id} is disabled")
    if id not in rules:
        raise ConfigError(unknown("rule", id, (rule.id for rule in rules)))
    return rules[id]


def _hook_notices(options: argparse.Namespace, config: Config) -> list[str]:
    """Return a notice for each place where a hook would see less of the configuration than this command does."""
    return [notice for notice in load_config(options.config).notices if notice not in config.notices]


def _show(found: list[report.JsonObject], lines: report.Lines, as_json: bool) -> None:
    if as_json:
        for record in found:
            records.print_line(record)
    else:
        text.show(lines(found))


def _test(rules: list[Rule], config: Config, laws: bool, as_json: bool) -> int:
    results = [
        {"id": rule.id, "examples": len(rule.examples), "problems": _problems(rule, config, laws)} for rule in rules
    ]
    _show(results, report.test_results, as_json)
    return int(any(result["problems"] for result in results))


def _problems(rule: Rule, config: Config, laws: bool) -> list[str]:
    from evidence_rules.testing import StoryError, finding_of

    problems = [] if rule.examples else ["it has no examples"]
    for number, (wanted, story) in enumerate(rule.examples, 1):
        try:
            finding = finding_of(rule, story, config.gate())
        except StoryError as error:
            problem = str(error)
        else:
            if finding.outcome is wanted:
                continue
            problem = f"expected {wanted}, got {finding.outcome}"
            if finding.reason:
                problem += f": {finding.reason}"
        problems.append("\n".join([f"example {number}: {problem}", *report.story_lines(story)]))
    return problems or (_broken_laws(rule, config) if laws else [])


def _broken_laws(rule: Rule, config: Config) -> list[str]:
    if find_spec("hypothesis") is None:
        raise ConfigError("--laws needs Hypothesis: pip install 'evidence-rules[testing]'")
    from evidence_rules.testing import check_rule

    try:
        check_rule(rule, gate=config.gate())
    except (AssertionError, EvidenceRulesError) as error:
        return [str(error)]
    return []
