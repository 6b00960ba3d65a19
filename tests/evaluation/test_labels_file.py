import pytest

from evidence_rules.evaluation import EvaluationError, Label
from evidence_rules_adapters.evaluation import read_labels

CLEAN = (
    "file\tline\tverdict\tkinds\tgroup\nlogs/a.jsonl\t1204\tbacked\ttests,lint\tréel\nb.jsonl\t9\tnot_a_claim\tnone\t\n"
)
EXPECTED = {Label("logs/a.jsonl", 1204, "backed", "lint tests", "réel"), Label("b.jsonl", 9, "not_a_claim")}
HEADER, FIRST, SECOND = CLEAN.splitlines()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "labels.tsv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(tmp_path / "labels.tsv")

    return read


def quoted(delimiter):
    return "\n".join(delimiter.join(f'"{cell}"' for cell in line.split("\t")) for line in CLEAN.splitlines())


SAVED = {
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "a note in another encoding": f"{HEADER}\twhy\n{FIRST}\t".encode() + b"caf\xe9\n" + SECOND.encode(),
    "quoted tabs": quoted("\t"),
    "commas": quoted(","),
    "commas and spaces": quoted(", "),
    "semicolons": CLEAN.replace("\t", ";"),
    "a title and empty rows": f"Labels, March\n\n{HEADER}\n\t\t\n{FIRST}\n\n{SECOND}\n\n",
    "comments and a fence": f"```tsv\n{HEADER}\n# c.jsonl\t1\tbacked\n{FIRST}\n{SECOND}\n```\n",
    "totals": CLEAN + "Total\t1213\t\t\t\n",
    "two files joined": f"{HEADER}\n{SECOND}\n\ufeff{HEADER}\n{FIRST}\n{SECOND}\n",
    "a first column of notes": f"why\t{HEADER}\n#12\t{FIRST}\ntotal\t{SECOND}\n",
    "capitals and spaces": CLEAN.replace("verdict", " Verdict ").replace("not_a_claim", "Not a claim"),
    "other forms of letters": CLEAN.replace("réel", "Re\u0301el.").replace("backed", "ｂａｃｋｅｄ").replace("9", "９"),
    "windows paths": CLEAN.replace("logs/", ".\\logs\\"),
    "formatted numbers": CLEAN.replace("1204", "1,204").replace("9", "9.0"),
    "a note that starts with a quotation": f'{HEADER}\twhy\n{FIRST}\t"Done" is said\n{SECOND}\n',
    "stray quotes that pair up across rows": f'{HEADER}\twhy\n{FIRST}\t"Done\n{SECOND}\ta 3.5"\n',
    "a note of two lines": f'{HEADER}\twhy\n{FIRST}\t"one\ntwo"\n{SECOND}\n',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_it_is_saved_the_labels_and_hash_are_the_same(read, content):
    file = read(content)
    assert (set(file.labels), len(file.labels), file.unlabelled) == (EXPECTED, 2, 0)
    assert file.hash == read(CLEAN).hash


@pytest.mark.parametrize("change", [("1204", "1205"), ("\tbacked", "\tunbacked"), (",lint", ""), ("réel", "real")])
def test_what_a_label_says_changes_the_hash(read, change):
    assert read(CLEAN).hash != read(CLEAN.replace(*change)).hash


def test_the_hash_is_the_same_in_every_release(read):
    assert read(CLEAN).hash == "0e916bf1fd2f60330993ac4d59d75fad40b3280d0972864e879be55eb5099265"


def test_three_columns_are_enough_and_empty_verdicts_are_counted(read):
    file = read("verdict,line,file\nbacked,4,a\n,5,a\n")
    assert (file.labels, file.unlabelled) == ((Label("a", 4, "backed"),), 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "there is no such header"),
        ("file\tline\tlabel\n", "its header lacks verdict"),
        ("file,line,verdict,verdict\n", "two columns named verdict"),
        (CLEAN.replace("\tbacked", "\tbaked"), "line 2: verdict must be one of .* not 'baked'"),
        (CLEAN.replace("1204", "1.000"), "line 2: line must be a number .* not '1.000'"),
        (CLEAN.replace("1204", "12.5"), "line 2: line must be a number"),
        (CLEAN.replace("1204", "0"), "line 2: line must be a number"),
        (CLEAN.replace("b.jsonl", "b\0"), "line 3: file must name a transcript"),
        (CLEAN + "b.jsonl\t9\tbacked\n", "lines 3 and 4 give b.jsonl:9 different labels"),
        ('file,line,verdict,why\na,1,backed,"oh\na,2,backed,no\n', "line 2: a quotation mark is not closed"),
        ("file,line,verdict,stratum\na,1,backed,audit\n", "line 2: stratum_size must be a number"),
        ("# evidence-rules labels, version 2\n" + CLEAN, "version 2: upgrade"),
    ],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(EvaluationError, match=f"labels.tsv: .*{message}"):
        read(content)
