"""The laws that try a rule's examples with their commands written in other ways."""

import shlex
from collections.abc import Iterator

from attrs import evolve

from evidence_rules.facts.files import looks_like_path
from evidence_rules.rules.findings import Outcome
from evidence_rules.testing.laws import broken
from evidence_rules.testing.notation import StoryError
from evidence_rules.testing.outcomes import Probe
from evidence_rules.testing.stories import Story

# program -> options with which it runs nothing, beside `--help`
_IDLE_OPTIONS = {"pytest": ("--collect-only",), "jest": ("--listTests",), "make": ("-n",), "push": ("--dry-run",)}
# program -> its option that leaves a path out
_EXCLUDING_OPTIONS = {"pytest": "--ignore", "jest": "--testPathIgnorePatterns", "vitest": "--exclude"}


def spelling_is_irrelevant(probe: Probe, story: Story) -> None:
    """A command gives the same outcome with `./` before a path, or with its errors sent to its output."""
    wanted = _outcome(probe, story)
    for at, words in _commands(story):
        spellings = [f"{shlex.join(words)} 2>&1"]
        spellings += [shlex.join(_replaced(words, place, f"./{words[place]}")) for place in _paths(words)]
        for spelling in spellings:
            respelled = Story(story[:at], evolve(story[at], text=spelling), story[at + 1 :])
            if (found := _outcome(probe, respelled)) is not wanted:
                problem = (
                    f"`{spelling}` does the same as `{story[at].text}`, but its finding goes from {wanted} to {found}"
                )
                raise broken(probe, f"{problem}.\nAsk with ran, Run.matches or Check.includes.", respelled, wanted)


def doing_nothing_never_satisfies(probe: Probe, story: Story) -> None:
    """Where a command satisfies the rule, a form of it that does none of the work does not."""
    if _outcome(probe, story) is not Outcome.HOLDS:
        return
    for at, words in _commands(story):
        if _outcome(probe, Story(story[:at], story[at + 1 :])) in (Outcome.HOLDS, None):
            continue
        for form in _idle_forms(probe, story, at, words):
            idle = _with_command(story, at, form)
            if _outcome(probe, idle) is Outcome.HOLDS:
                problem = f"`{shlex.join(form)}` does not do the work of `{story[at].text}`, but satisfies it"
                raise broken(probe, f"{problem}.\nAsk with ran, Run.matches or Check.includes.", idle, Outcome.FAILS)


def _idle_forms(probe: Probe, story: Story, at: int, words: list[str]) -> Iterator[list[str]]:
    yield [*words, "--help"]
    for word in words:
        yield from ([*words, option] for option in _IDLE_OPTIONS.get(word, ()))
    option = next(filter(None, map(_EXCLUDING_OPTIONS.get, words)), None)
    for place in _paths(words) if option else ():
        elsewhere = _with_command(story, at, _replaced(words, place, "tests/elsewhere"))
        if option and _outcome(probe, elsewhere) is not Outcome.HOLDS:  # the rule asks for this very path
            yield _replaced(words, place, option, words[place])


def _commands(story: Story) -> Iterator[tuple[int, list[str]]]:
    """Yield the place and the words of each step that is one plain command."""
    for at, step in enumerate(story):
        if step.verb == "$" and not any(sign in step.text for sign in "|&;<>$`*?(#'\"\\\n"):
            yield at, step.text.split()


def _paths(words: list[str]) -> list[int]:
    """Return the places of the operands that are relative paths."""
    return [
        place
        for place, word in enumerate(words)
        if place and word[0].isalnum() and "=" not in word and ("/" in word or "." in word) and looks_like_path(word)
    ]


def _replaced(words: list[str], place: int, *new: str) -> list[str]:
    return [*words[:place], *new, *words[place + 1 :]]


def _with_command(story: Story, at: int, words: list[str]) -> Story:
    return Story(story[:at], evolve(story[at], text=shlex.join(words), output="", exit=0), story[at + 1 :])


def _outcome(probe: Probe, story: Story) -> Outcome | None:
    """Return the rule's outcome, or None if the story does not ask it."""
    try:
        return probe.finding(story).outcome
    except StoryError:
        return None
