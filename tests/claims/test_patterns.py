"""Each pattern against its own examples, and the tables against the tags."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evidence_rules.claims import statements
from evidence_rules.claims.context import CLAUSE_MARKS, SENTENCE_MARKS
from evidence_rules.claims.detector import parse
from evidence_rules.claims.languages import TAGS, language_of, plain_words, table
from evidence_rules.claims.lexicon import lexicon, phrases_in
from evidence_rules.claims.patterns import PATTERNS
from evidence_rules.claims.statements import fits

LANGUAGES = ["en", "zh", "ja", "ko", "es", "pt", "fr", "de", "ru", "it", "nl", "pl", "tr", "vi", "id", "uk"]
EVERY_PATTERN = [pattern for patterns in PATTERNS.values() for pattern in patterns]
USER_PHRASES = (("audited", ("audited",)),)


def patterns_found(text):
    phrases = lexicon(language_of(text, plain_words(text)), USER_PHRASES)
    return {statement.pattern.name for each in parse(text, phrases, final=True).values() for statement in each}


@pytest.mark.parametrize("pattern", EVERY_PATTERN, ids=lambda pattern: pattern.name)
def test_a_pattern_is_the_one_that_matches_its_examples(pattern):
    assert pattern.examples
    assert [example for example in pattern.examples if pattern.name not in patterns_found(example)] == []


# No verb and no check, but every word that can stand in for one.
TERSE_WORDS = [
    *("no", "none", "cannot", "I", "it", "all", "the", "12", "3/3", "of", "on", ":", ",", "widget", "Validation"),
    *("cases", "flags work", "e2e", "browser", "I'll", "once", "agents", "says", "to", "while", "now", "still"),
]


@given(
    st.sampled_from(["", "Tests:\n- ", "Validation:\n- ", "I ran the tests. ", "e2e:\n- ", "I ran 3 cases. "]),
    st.lists(st.sampled_from(TERSE_WORDS), min_size=1, max_size=5).map(" ".join),
)
@example("Tests:\n- ", "3/3")
@example("I ran the tests. ", "3/3")
@example("e2e:\n- ", "3/3")
@example("Validation:\n- ", "none")
@example("", "I cannot widget the browser")
@example("", "all 12 flags work")
@example("", "3/3 cases")
@example("", "I'll widget once 12 agents widget")
def test_skipping_terse_sentences_loses_no_statement(backdrop, sentence):
    found = patterns_found(backdrop + sentence)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(statements, "_TELLING", statements._TELLING | statements._TERSE)
        assert patterns_found(backdrop + sentence) == found


def test_patterns_ask_for_known_tags_and_for_every_mark():
    asked = {name for pattern in EVERY_PATTERN for names in (*pattern.needs, pattern.unless) for name in names}
    assert {name for name in asked if name.partition(":")[0] not in TAGS} == {*CLAUSE_MARKS, *SENTENCE_MARKS}


def test_names_are_unique():
    assert len({pattern.name for pattern in EVERY_PATTERN}) == len(EVERY_PATTERN)


@pytest.mark.parametrize(
    ("shape", "tags", "expected"),
    [
        ("CHECK PASS", "check pass", True),
        ("CHECK PASS", "check pass thing", False),
        ("I? RAN CHECK", "ran check", True),
        ("NOUN* NOT RUN|RAN", "thing check not ran", True),
        ("ANY* PASS", "pass pass fail", False),
        ("ANY* PASS ANY*", "fail pass fail", True),
    ],
)
def test_a_shape_matches_a_whole_clause(shape, tags, expected):
    assert fits(shape.split(), tuple(tags.split())) == expected


def test_the_tables_use_exactly_the_documented_tags():
    glosses = [gloss for language in ["common", *LANGUAGES] for gloss in table(language)]
    assert {tag.partition(":")[0] for gloss in glosses for tag in gloss.split()} == set(TAGS)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_phrase_is_found_whole(language):
    phrases = [phrase for listing in table(language).values() for phrase in phrases_in(listing)]
    split = [phrase for phrase in phrases if len({word.text for word in lexicon(language).words(phrase)}) != 1]
    assert split == []


def test_braces_hold_choices():
    assert set(phrases_in("a{|s} {b|c},\n  d")) == {"a b", "as b", "a c", "as c", "d"}
