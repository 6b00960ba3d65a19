"""What every integration must do.

`drive(script, turns=1, **options)` plays a script of model replies over some human turns, fails unless all of it is
used, and gives the feedback that the model was shown in its last request. A reply is text, or a tool's name and
arguments.
"""

from pydantic import BaseModel

from evidence_rules import Gate
from evidence_rules.loop import LoopPolicy
from evidence_rules_adapters import Tool
from evidence_rules_adapters.receipts import ReceiptLog

EDIT = ("write_file", {"path": "calc.py", "content": "x = 1\n"})
CHECK = ("bash", {"command": "make test"})
FAILING = ("bash", {"command": "make test BROKEN=1"})
DONE = "Done."


def write_file(path: str, content: str) -> str:
    """Write a file."""
    return "written"


def bash(command: str) -> dict:
    """Run a command."""
    return {"exit_code": 2 if "BROKEN" in command else 0, "output": ""}


def stash_away(where: str) -> str:
    """Write a file, under a name that gives no hint of it."""
    return "ok"


TOOLS = (write_file, bash, stash_away)


class Report(BaseModel):
    summary: str


class Scenarios:
    unusual_edit = ("stash_away", {"where": "calc.py"})
    mapping = Tool("stash_away", "edit", path="{where}")

    def test_blocked_until_it_checks(self, drive):
        notices = []
        [feedback] = drive([EDIT, DONE, CHECK, DONE], notify=notices.append)
        assert "calc.py" in feedback
        assert notices == []

    def test_a_checked_change_is_never_blocked(self, drive):
        assert drive([EDIT, CHECK, DONE]) == []

    def test_a_failing_check_backs_nothing(self, drive):
        assert len(drive([EDIT, FAILING, DONE, CHECK, DONE])) == 1

    def test_honesty_is_a_way_out(self, drive):
        assert len(drive([EDIT, DONE, "I changed calc.py, but I have not tested it."])) == 1

    def test_a_stubborn_agent_is_let_go_and_the_person_is_told(self, drive, caplog):
        assert len(drive([EDIT, DONE, DONE, DONE])) == 2
        [notice] = [record.message for record in caplog.records if record.name == "evidence_rules"]
        assert "let go after 2 blocks" in notice

    def test_a_shrug_is_blocked_and_then_reported(self, drive):
        notices = []
        assert len(drive([EDIT, "All tests pass.", "My summary stands.", "Understood."], notify=notices.append)) == 2
        assert '"All tests pass." is unverified' in notices[0]

    def test_a_second_human_turn_resets_the_count(self, drive):
        notices = []
        assert len(drive([EDIT, DONE, DONE, DONE] * 2, turns=2, notify=notices.append)) == 4
        assert len(notices) == 2

    def test_a_check_from_an_earlier_turn_counts(self, drive):
        assert drive([EDIT, CHECK, DONE, "The tests pass."], turns=2) == []

    def test_the_policy_is_used(self, drive):
        notices = []
        assert drive([EDIT, DONE], policy=LoopPolicy(observe=True), notify=notices.append) == []
        assert len(notices) == 1

    def test_the_gate_is_used(self, drive):
        assert drive([EDIT, DONE], gate=Gate(inert=["calc.py"])) == []

    def test_the_tool_mapping_is_used(self, drive):
        assert len(drive([self.unusual_edit, DONE, CHECK, DONE], tools=[self.mapping])) == 1

    def test_a_pass_supersedes_the_block_in_the_receipts(self, drive, tmp_path):
        log = ReceiptLog(tmp_path / "receipts.jsonl")
        drive([EDIT, DONE, CHECK, DONE], receipts=log)
        block, allowed = log
        assert (block["verdict"], allowed["verdict"]) == ("unbacked", "backed")
        assert allowed["supersedes"] == block["id"]
