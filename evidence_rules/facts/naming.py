"""What the name of a task, a script, a job or a tool suggests that it does."""

from collections.abc import Iterable
from functools import lru_cache

from evidence_rules import paths
from evidence_rules.facts.catalogue import names
from evidence_rules.patterns import compiled


@lru_cache(maxsize=1024)
def name_words(name: str) -> tuple[str, ...]:
    """Return the words in the name of a task, script, job or tool: `testDebugUnit`, `test:e2e`, `run_tests.sh`."""
    if name.isalpha() and name.islower():
        return (name,)
    return tuple(word.lower() for word in compiled(r"e2e|[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name[:200]))


@lru_cache(maxsize=1024)
def kind_of_task(name: str) -> str | None:
    """Return what a name suggests, from `names.TASK_WORDS`, or None if it says nothing."""
    found = set(name_words(name))
    kind = next((kind for kind, words in names.TASK_WORDS if not found.isdisjoint(words.split())), None)
    if kind == "test" and not found.isdisjoint(names.COMPILING_WORDS) and "and" not in found:
        return "build"  # `test-compile`, `compileTestJava`
    if kind in (names.FORMATTING, names.CHORE) and not found.isdisjoint(("check", "lint")):
        return "lint"
    return kind


def suggests_writing(words: Iterable[str]) -> bool:
    """Return True if the name of a script or task suggests that it generates or rewrites files."""
    found = {part for word in words if " " not in word for part in name_words(paths.name(word))}
    return not found.isdisjoint(names.GENERATING | names.ALTERING) and found.isdisjoint(names.NOT_FILES)
