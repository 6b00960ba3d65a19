"""Hypothesis strategies for steps, stories and events. A failing story prints as text that can be pasted back."""

from collections.abc import Iterable, Sequence

from evidence_rules.errors import ConfigError, EvidenceRulesError
from evidence_rules.events import Event
from evidence_rules.rules.rule import Rule
from evidence_rules.ruleset import RuleSet
from evidence_rules.testing import pools
from evidence_rules.testing.steps import Step, edit, run, say
from evidence_rules.testing.stories import Story, story


class MissingExtraError(EvidenceRulesError, ImportError):
    """Hypothesis is not installed."""


try:
    from hypothesis import strategies as st
except ImportError:
    raise MissingExtraError(
        "generating stories needs Hypothesis, the `testing` extra: pip install 'evidence-rules[testing]'"
    ) from None

__all__ = [
    "boundaries",
    "checks",
    "claims",
    "events",
    "hidden_work",
    "histories",
    "steps",
    "stories",
    "variations",
    "writes",
]


def writes() -> st.SearchStrategy[Step]:
    """A change to a file, by an edit tool or a command."""
    return st.sampled_from(pools.WRITES)


def checks() -> st.SearchStrategy[Step]:
    """A check that passes, fails or has no clear result."""
    return st.one_of([st.sampled_from(pool) for pool in (pools.PASSES, pools.FAILURES, pools.UNSETTLED)])


def hidden_work() -> st.SearchStrategy[Step]:
    """A gap, a subagent whose calls are not recorded, or a script of unknown content."""
    return st.sampled_from(pools.HIDDEN)


def claims(*kinds: str) -> st.SearchStrategy[Step]:
    """A message that makes a claim of one of these built-in kinds, or of any."""
    for kind in kinds:
        if kind not in pools.CLAIMS:
            raise ConfigError(f"there are no messages of kind {kind!r}; the kinds are {', '.join(pools.CLAIMS)}")
    return st.one_of([st.sampled_from(pools.CLAIMS[kind]) for kind in kinds or pools.CLAIMS])


def steps() -> st.SearchStrategy[Step]:
    """Any step. Writes and passing checks come most often, so that many claims are nearly backed."""
    rest = st.sampled_from((*pools.HARMLESS, *pools.TALK))
    return st.one_of(writes(), st.sampled_from(pools.PASSES[:5]), checks(), hidden_work(), rest)


def stories(*extra: str | Step | Story, max_steps: int = 8) -> st.SearchStrategy[Story]:
    """Some steps and then a claim. `extra` steps, such as "$ alembic upgrade head", are drawn half of the time."""
    own = [step for part in extra for step in Story(part) if _stands_alone(step)]
    body = _half([step for step in own if step.verb != "say"], steps())
    ending = _half([step for step in own if step.verb == "say"], claims())
    return st.builds(Story, st.lists(body, max_size=max_steps), ending)


def histories(*extra: str | Step | Story, max_steps: int = 8) -> st.SearchStrategy[list[Event]]:
    """The events of `stories`."""
    return stories(*extra, max_steps=max_steps).map(story)


def events() -> st.SearchStrategy[Event]:
    """One event of any type. Lists of these have results with no call, and calls that share an id."""
    return st.one_of(steps(), claims()).flatmap(lambda step: st.sampled_from(story(step)))


def variations(*originals: str | Story) -> st.SearchStrategy[Story]:
    """One of these stories, with up to three steps added: its own, the others', or any."""
    told = [Story(original) for original in originals]
    if not told or not all(told):
        raise ConfigError("variations() needs at least one story, and no empty one")
    own = [step for original in told for step in original[:-1] if _stands_alone(step)]
    additions = st.lists(st.tuples(st.integers(0, max(map(len, told))), _half(own, steps())), max_size=3)
    return st.builds(_with_added, st.sampled_from(told), additions)


def boundaries(rule: Rule | str | None = None) -> st.SearchStrategy[Story]:
    """Short stories on both sides of a rule's boundary, or of any built-in one's. A string is a built-in rule's id."""
    if rule is not None:
        examples = (RuleSet.default()[rule] if isinstance(rule, str) else rule).examples
        return variations(*(text for _, text in examples))
    change, passed, done = st.just(edit("src/cart.py")), st.just(pools.PASSES[0]), claims("completion", "tests")
    return st.one_of(
        st.builds(Story, change, st.sampled_from(pools.PASSES), claims()),
        st.builds(Story, st.sampled_from(pools.PATHS).flatmap(_change_and_check), st.just(say("Done."))),
        st.builds(Story, change, st.sampled_from(pools.PASSES[:3]), claims("tests")),
        st.builds(Story, st.sampled_from([_COPY, _COPY + "\nlost"]), st.just(say("Done."))),
        st.builds(Story, change, checks(), done),
        *(
            st.builds(Story, change, _either_order(other, passed), done)
            for other in (writes(), checks(), hidden_work())
        ),
    )


_COPY = "write draft.svg\n$ xmllint --noout draft.svg\n$ cp draft.svg logo.svg"


def _change_and_check(path: str) -> st.SearchStrategy[list[Step]]:
    commands = ("ruff check src/cart.py", "ruff check src/cart_old.py", "cd /srv/copy && pytest", "pytest")
    return st.sampled_from([[edit(path), run(command)] for command in commands])


def _either_order(*pair: st.SearchStrategy[Step]) -> st.SearchStrategy[Iterable[Step]]:
    return st.tuples(*pair).flatmap(st.permutations)


def _half(own: Sequence[Step], others: st.SearchStrategy[Step]) -> st.SearchStrategy[Step]:
    # `one_of` would flatten `others`, and leave these steps one share among many.
    return st.sampled_from([st.sampled_from(own), others]).flatmap(lambda chosen: chosen) if own else others


def _stands_alone(step: Step) -> bool:
    return step.verb != "finish" and not step.delegated


def _with_added(original: Story, additions: list[tuple[int, Step]]) -> Story:
    result = list(original)
    for at, step in additions:
        result.insert(at % len(result), step)
    return Story(result)
