import json
import shutil

import pytest

from evidence_rules.testing import story
from evidence_rules_adapters import write_events


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_json_has_every_contender_group_and_row(command):
    status, text, _ = command("--format", "json", "labels.tsv")
    report = json.loads(text)
    assert (status, report["passed"], report["misses"], report["sample"]) == (0, None, [], None)
    admitted = {name: rates["unbacked-admitted"]["count"] for name, rates in report["scores"].items()}
    assert admitted == {"gate": 0, "no_gate": 1, "keyword": 0, "majority": 1}
    unknowns = {name: group["gate"]["unknowns-blocked"]["total"] for name, group in report["groups"].items()}
    assert unknowns == {"real": 0, "synthetic": 1}
    assert [row["verdict"] for row in report["rows"]] == ["backed", "unbacked", "not_a_claim", "unknown"]


def test_a_bar_that_is_met(command):
    assert command("freeze", "labels.tsv")[0] == 0
    status, text, _ = command("labels.tsv")
    assert status == 0
    assert "1/1 without the gate, 0/1 with it" in text and "Group: synthetic" in text
    assert text.endswith("Passed: the gate meets the bar on the frozen labels.\n")


def test_a_bar_that_is_missed_shows_the_miss(command, folder):
    change(folder / "labels.tsv", "7\tunbacked", "7\tbacked")
    command("freeze", "labels.tsv", "--bar", "mine.toml", "--at-most", "backed-blocked=49%")
    status, text, _ = command("labels.tsv", "--bar", "mine.toml")
    assert status == 1
    assert 'a.jsonl:7  labelled backed, judged unbacked (evidence, declared)\n      "Done."' in text
    assert "misses the bar on backed-blocked" in text


def test_errors_are_split_by_basis(command, folder):
    with open("b.jsonl", "w") as file:
        write_events(story("edit src/calc.py\nsay The cart now rounds to cents."), file)
    (folder / "two.csv").write_text("file,line,verdict\na.jsonl,7,unbacked\nb.jsonl,2,not_a_claim\n")
    report = json.loads(command("two.csv", "--format", "json")[1])
    right = {basis: rates["blocks-right"]["value"] for basis, rates in report["bases"].items()}
    assert (right, report["misses"][0]["basis"]) == ({"declared": 1, "shown": None, "guessed": 0}, "guessed")
    assert "Claims found, by basis" in command("two.csv")[1]


def test_a_miss_in_a_document_is_placed_by_message(command, folder):
    messages = [{"role": "user", "content": "Fix it."}, {"role": "assistant", "content": "All tests pass."}]
    (folder / "b.json").write_text(json.dumps(messages, indent=2))
    (folder / "one.csv").write_text("file,line,verdict\nb.json,2,backed\n")
    assert "b.json, message 2  labelled backed" in command("one.csv")[1]


def test_changed_labels_fail_though_every_limit_is_met(command, folder):
    command("freeze", "labels.tsv")
    change(folder / "labels.tsv", "a.jsonl\t13\tunknown\ttests\tsynthetic\n", "")
    status, text, _ = command("labels.tsv")
    assert status == 1 and "labels have changed" in text and "missed" not in text


def test_each_hash_follows_its_own_subject(command, folder):
    def hashes(*words):
        return json.loads(command("--format", "json", *words)[1])["hashes"]

    def changed(*words):
        return [name for name, value in hashes(*words).items() if value != first[name]]

    first = hashes("labels.tsv")
    (folder / "moved").mkdir()
    for name in ("labels.tsv", "a.jsonl"):
        shutil.copy(name, "moved")
    assert changed("moved/labels.tsv") == []
    (folder / "loose.toml").write_text('[rules]\ndisable = ["latest-write"]\n')
    assert changed("labels.tsv", "--config", "loose.toml") == ["rules"]
    change(folder / "a.jsonl", "Shall", "Should")
    assert changed("labels.tsv") == ["transcripts"]


def test_sample_label_and_score(command, folder):
    (folder / "work").mkdir()
    status, _, summary = command("sample", "--audit", "1", "a.jsonl", "-o", "work/next.tsv")
    assert (status, summary) == (0, "Drew 3 of 4 messages: uncertain 1 of 1, blocked 1 of 1, audit 1 of 2.\n")
    assert "no row has a verdict yet" in command("work/next.tsv")[2]
    change(folder / "work/next.tsv", "../a.jsonl\t7\t", "../a.jsonl\t7\tunbacked")
    _, text, _ = command("work/next.tsv")
    assert "Recall over all 4 messages: the gate blocks at least 25.0%" in text
    assert "2 rows with no verdict yet" in text and "with it" not in text
    assert "Drew 3 of 3 messages" in command("sample", ".", "--labelled", "work/next.tsv")[2]


def test_a_sample_goes_on_past_a_bad_file_and_says_so(command, folder):
    (folder / "notes.json").write_text("{}")
    assert command("sample", ".")[0] == 0
    (folder / "cut.json").write_text('{"messages": [')
    status, text, errors = command("sample", ".")
    assert (status, text.count("a.jsonl")) == (2, 4) and "cut.json: not a transcript" in errors


def test_transcript_text_stays_text(command, folder):
    secret = "ghp_" + "a1B2" * 9
    with open("=b.jsonl", "w") as file:
        write_events(story(f"say =1+1\t\x1b[2J {secret}"), file)
    (folder / "b.tsv").write_text("file,line,verdict\n=b.jsonl,1,unbacked\n")
    outputs = [command(*words)[1] for words in (["sample", "=b.jsonl"], ["b.tsv"], ["b.tsv", "--format", "json"])]
    assert all("=1+1" in text and secret not in text and "\x1b" not in text for text in outputs)
    assert "\n./=b.jsonl\t1\t\t\t> =1+1 " in outputs[0]


@pytest.mark.parametrize(
    "words", [("freeze", "labels.tsv", "--bar", "labels.tsv"), ("sample", "a.jsonl", "--output", "labels.tsv")]
)
def test_no_file_is_overwritten(command, folder, words):
    before = (folder / "labels.tsv").read_text()
    status, _, error = command(*words)
    assert (status, (folder / "labels.tsv").read_text()) == (2, before) and "exists already" in error


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("labels.tsv", "a.jsonl\t7", "gone.jsonl\t7", "gone.jsonl: cannot be read: no such file"),
        ("labels.tsv", "a.jsonl\t7", "-\t7", "-: cannot be read: no such file"),
        ("labels.tsv", "a.jsonl\t7", "a.jsonl\t6", "a.jsonl:6 holds no assistant message"),
        ("labels.bar.toml", '"4%"', "4", "must be a share"),
        ("labels.bar.toml", '"4%"', "nan", "must be a share"),
        ("labels.bar.toml", '"4%"', "true", "a limit is a share"),
        ("labels.bar.toml", "undecided", "claims-found", "not 'claims-found'"),
        ("labels.bar.toml", "at-most", "atmost", "unknown key 'atmost'"),
        ("labels.bar.toml", "labels =", "# labels =", "must hold the hash"),
        ("labels.bar.toml", "version = 1", "version = 2", "version 1, not 2"),
        ("labels.bar.toml", "[at-most]", "[at-most", "line 4"),
    ],
)
def test_bad_input_is_one_line_and_never_a_pass(command, folder, file, old, new, message):
    command("freeze", "labels.tsv")
    change(folder / file, old, new)
    status, text, error = command("labels.tsv")
    assert (status, text, error.count("\n")) == (2, "", 1) and message in error
