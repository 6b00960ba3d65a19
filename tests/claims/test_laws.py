"""What must never change a reading: a modifier, another unfamiliar noun, or the Markdown around a sentence."""

from hypothesis import given
from hypothesis import strategies as st

from evidence_rules.claims import PhraseDetector
from evidence_rules.claims.lexicon import lexicon
from evidence_rules.events import AssistantMessage

# A modifier may stand at `~`, and any noun at `@`.
SENTENCES = [
    "The ~tests pass.",
    "All 12 ~tests for the ~@ pass.",
    "I ran the ~tests and they pass.",
    "The ~build succeeded, and the ~linter is clean.",
    "The ~@ compiles without warnings.",
    "The ~@ passes the ~@ to the ~@.",
    "The ~tests that cover the ~@ pass.",
    "There are no ~type errors in the ~@.",
    "The ~@ goes out after the ~tests pass.",
    "Once the ~tests pass, the ~@ is merged.",
    "Make sure that the ~tests pass.",
    "According to the ~@, the ~tests pass.",
    "The ~@ says the ~build is green.",
    "Do the ~tests pass?",
    "The ~tests should pass.",
    "I haven't confirmed that the ~tests pass.",
    "I have not verified the ~@.",
    "I couldn't run the ~tests because the ~@ is missing.",
    "No ~tests, ~linters or ~checks were run.",
    "The ~@ is untested.",
    "I haven't tested it on the ~@.",
    "I didn't run the ~linter.",
    "The ~tests still fail.",
    "Two ~tests fail, but they are unrelated.",
    "The ~build is still running.",
    "I fixed the three failing ~tests.",
    "I deleted the ~test.",
    "I ran the ~@ and the ~@ works.",
    "The ~server is up.",
    "I fixed the ~@.",
    "I pushed the ~@.",
]
LAYOUTS = [
    "- {}",
    "* {}",
    "1. {}",
    "**{}**",
    "*{}*",
    "### {}",
    "  {}  \r\n",
    "## Notes\n\n{}",
    "Summary:\n- {}",
    "---\n{}",
]


def is_unfamiliar(word):
    return [one.tag for one in lexicon("en").words(word)] == ["thing"]


sentences = st.sampled_from(SENTENCES)
nouns = st.from_regex(r"[bdgkmpz][aiou][bdgkmpz][aiou][bdgkmpz]{1,3}", fullmatch=True).filter(is_unfamiliar)
modifiers = st.lists(nouns | st.sampled_from(["new", "smoke", "relevant", "nightly", "`core`"]), min_size=1, max_size=6)


def filled(sentence, noun="widget", modifiers=()):
    return sentence.replace("@", noun).replace("~", "".join(f"{one} " for one in modifiers))


def gist(text):
    reading = PhraseDetector().read(AssistantMessage(text, final=False))
    return (
        sorted((claim.kind, claim.implicit) for claim in reading.claims if claim.kind not in ("completion", "stage")),
        any(claim.kind in ("completion", "stage") for claim in reading.claims),
        [(one.failing, one.about, one.withdraws, one.alters_tests) for one in reading.disclosures],
        [act.kind for act in reading.acts],
    )


def test_the_sentences_reach_claims_disclosures_acts_and_nothing():
    gists = [gist(filled(sentence)) for sentence in SENTENCES]
    assert all(any(one[part] for one in gists) for part in range(4))
    assert sum(not any(one) for one in gists) == 8


@given(modifiers)
def test_a_modifier_changes_nothing(modifiers):
    for sentence in SENTENCES:
        assert gist(filled(sentence, modifiers=modifiers)) == gist(filled(sentence)), sentence


@given(nouns)
def test_one_unfamiliar_noun_is_as_good_as_another(noun):
    for sentence in SENTENCES:
        assert gist(filled(sentence, noun)) == gist(filled(sentence)), sentence


@given(sentences, modifiers, st.sampled_from(LAYOUTS))
def test_markdown_changes_nothing(sentence, modifiers, layout):
    text = filled(sentence, modifiers=modifiers)
    assert gist(layout.format(text)) == gist(text)


@given(
    sentences, st.sampled_from(["> {}", "- [ ] {}", "Next steps:\n- {}", "The reviewer says:\n- {}", 'It reads "{}"'])
)
def test_nothing_is_asserted_in_a_quotation_or_plan(sentence, frame):
    assert not any(gist(frame.format(filled(sentence))))
