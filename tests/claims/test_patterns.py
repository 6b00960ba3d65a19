"""Each pattern against its own examples, and the tables against the tags."""

import pytest

from evidence_rules.claims.detector import parse
from evidence_rules.claims.languages import language_of, plain_words, table
from evidence_rules.claims.languages.tags import TAGS
from evidence_rules.claims.lexicon import lexicon, phrases_in
from evidence_rules.claims.matching import fits
from evidence_rules.claims.patterns import PATTERNS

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
    assert fits(shape, tuple(tags.split())) == expected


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
