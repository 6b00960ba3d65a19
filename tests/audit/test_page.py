"""The HTML report, as far as it can be told without a browser."""

import json
import re
from pathlib import Path

import pytest

from .samples import BACKED, FAILED, FIXTURES, HIDDEN, SECRET, SILENT, STALE, conversation, write, write_odd


@pytest.fixture
def data(cli):
    def embedded(*arguments):
        page = cli("audit", *arguments, "--format", "html").out
        return json.loads(page.partition('id="data">')[2].partition("</script>")[0])

    return embedded


@pytest.mark.parametrize(
    ("story", "marks"),
    [
        (BACKED, "write passed backed"),
        (STALE, "stale write unbacked"),
        (FAILED, "write failed unbacked"),
        (HIDDEN, "write passed gap unknown"),
        (SILENT, ""),
        (f"edit a.py\nedit README.md\nedit b.py\n$ ls\n{BACKED}", "write passed backed"),
        (
            f"user Fix it.\n{BACKED}\nuser More.\nuser Please.\n{FAILED}",
            "write passed backed turn write failed unbacked",
        ),
        (f"{BACKED}\nuser More.\nedit src/calc.py\nsay All tests pass.", "write passed backed turn write unbacked"),
    ],
)
def test_marks(data, story, marks):
    [transcript] = data(write("a.jsonl", story))
    assert [mark["kind"] for mark in transcript["marks"]] == marks.split()


def test_messages_agree_with_json_and_point_at_their_marks(cli, data):
    for transcript, record in zip(data(FIXTURES), cli("audit", FIXTURES, "--format", "json").records[:-1], strict=True):
        claiming = [(each["line"], each["verdict"]) for each in record["decisions"] if each["claims"]]
        assert [(message["line"], message["verdict"]) for message in transcript["messages"]] == claiming
        for message in transcript["messages"]:
            assert transcript["marks"][message["mark"]]["kind"] == message["verdict"]
            for event in (event for group in message["groups"] for event in group["evidence"]):
                assert event["mark"] < message["mark"]
                assert f"line {event['line']}:" in transcript["marks"][event["mark"]]["about"]


def test_the_page_is_ascii_and_refers_to_nothing_else(cli):
    page = cli("audit", write_odd("a.jsonl"), "--format", "html").out
    assert page.isascii() and "default-src 'none'" in page and "unsafe-" not in page
    assert page.count("</script") == 3 and not re.search(r"<img|<!--|<b>\.|<i> ", page)
    assert not re.search(r'\b(src=|href=)"[^#]|url\(|@import', page)


def test_a_bad_file_is_on_the_page(data):
    assert data("gone")[0]["error"] == "cannot be read: no such file or directory"


def test_advice_is_there_even_where_the_gate_sees_no_claim(data):
    Path("script.json").write_text('{"*_kind": "tests", "*_target": "deliverable"}')
    [transcript] = data(write("a.jsonl", f"{SILENT}\n{STALE}"), "--every-message", "--advisor", "fake:script.json")
    assert [message["verdict"] for message in transcript["messages"]] == ["not_a_claim", "unbacked"]
    assert transcript["messages"][0]["advice"] == [["advice", "tests, target deliverable (script via fake, scripted)"]]


def test_a_claim_is_marked_in_its_place_after_a_secret(data):
    [transcript] = data(write("a.jsonl", conversation(f"The key is {SECRET}.\n\nAll tests pass.")))
    marked = [words for words, verdict in transcript["messages"][0]["pieces"] if verdict]
    whole = "".join(words for words, _ in transcript["messages"][0]["pieces"])
    assert (marked[-1], whole) == ("All tests pass.", "The key is REDACTED.\n\nAll tests pass.")


def test_a_long_message_and_a_long_output_are_bounded(data):
    filler, output = "The cart holds items.\n" * 2000, f"{'x' * 5000}\n" * 200 + "3 passed in 0.1s\n" + "bye\n" * 50
    [transcript] = data(write("a.jsonl", conversation(f"{filler}\nAll tests pass.\n\n{filler}", output)))
    [message] = transcript["messages"]
    assert ["All tests pass.", "backed"] in message["pieces"] and len(json.dumps(message)) < 6000
    excerpt = message["groups"][0]["evidence"][-1]["output"].splitlines()
    assert excerpt[6:9] == ["3 passed in 0.1s", "[40 lines left out]", "bye"]


def test_a_deciding_command_is_shown_with_its_pipe(data):
    [transcript] = data(write("a.jsonl", "edit src/calc.py\n$ ls\n$ cd . && pytest | grep -c x\nsay All tests pass."))
    check = transcript["messages"][0]["groups"][0]["evidence"][-1]
    assert (check["text"], check["output"].splitlines()[0]) == ("pytest", "$ cd . && pytest | grep -c x")
