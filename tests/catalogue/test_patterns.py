"""The catalogue's tables are well formed."""

import pytest

from evidence_rules.facts.catalogue.programs import PROGRAMS
from evidence_rules.facts.catalogue.summaries import FORMATS
from evidence_rules.facts.output.summaries import plain_text
from evidence_rules.patterns import compiled
from tests.catalogue.test_runners import SAMPLES

OUTPUTS = [plain_text(sample.output) for sample in SAMPLES]
ROWS = {name: rows for name, (_, _, rows) in FORMATS.items() if rows}


def test_checkers_name_known_formats():
    tools = [subcommand.tool for program in PROGRAMS.values() for subcommand in program.subcommands]
    assert {name for tool in tools for name in getattr(tool, "reports", ())} <= FORMATS.keys()


@pytest.mark.parametrize("name", ROWS)
def test_a_format_has_a_sample_and_no_hint_hides_a_match(name):
    matches = [
        (hint, output) for hint, pattern, _ in ROWS[name] for output in OUTPUTS if compiled(pattern).search(output)
    ]
    assert matches
    assert [(hint, output) for hint, output in matches if not any(map(output.__contains__, hint.split("|")))] == []
