import pytest

from evidence_rules.claims.cues import is_cue
from evidence_rules.claims.languages import UNSPACED, plain_words, table
from evidence_rules.claims.languages.tags import TAGS
from evidence_rules.claims.lexicon import lexicon, phrases_in

LANGUAGES = ["en", "zh", "ja", "ko", "es", "pt", "fr", "de", "ru", "it", "nl", "pl", "tr", "vi", "id", "uk"]


def tags_in(language):
    return {tag for names in table(language) for tag in names.split()}


def test_the_tables_use_exactly_the_documented_tags():
    assert set().union(*map(tags_in, ["common", *LANGUAGES])) == set(TAGS)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_phrase_is_found_whole_with_its_tags(language):
    misread = []
    for names, listing in table(language).items():
        for phrase in phrases_in(listing):
            words = lexicon(language).words(phrase)
            if len(words) != 1 or not words[0][1] >= set(names.split()):
                misread.append(phrase)
    assert misread == []


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - UNSPACED))
def test_the_quick_test_lets_every_outcome_through(language):
    outcomes = [
        phrase
        for names, listing in table(language).items()
        if {"pass", "fail", "unchecked", "done"} & set(names.split())
        for phrase in phrases_in(listing)
    ]
    assert [phrase for phrase in outcomes if not is_cue(lexicon(language).hints(plain_words(phrase)))] == []


def test_braces_hold_choices():
    assert set(phrases_in("a{|s} {b|c},\n  d")) == {"a b", "as b", "a c", "as c", "d"}
