"""Which part of a project a check took in, and the one question that rules ask of it: does it include that?"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from evidence_rules import paths
from evidence_rules.facts.files import File, is_project_ending
from evidence_rules.patterns import compiled

# True: it is included. False: it is visibly left out. None: the record does not say.
Included = bool | None


class Selection(NamedTuple):
    """Everything in a project, or these paths or names, less those. With no arguments, everything anywhere."""

    project: str = "/"  # the folder whose files it covers
    languages: tuple[str, ...] = ()  # none means all
    files: tuple[str, ...] = ()  # a linter or the like covers only the files and folders that it is given
    paths: tuple[str, ...] = ()  # chosen test folders, files or ids, such as `tests/test_cart.py::test_total`
    names: tuple[str, ...] = ()  # filters on the names of tests
    excluded: tuple[str, ...] = ()  # paths or names that were left out
    suite: tuple[str, ...] = ()  # the words that set a task apart from its like: "e2e" in `test:e2e`
    sampled: bool = False  # it took some tests without naming them: a shard, the last failures, what changed

    @property
    def is_narrowed(self) -> bool:
        """Whether it chose or left out tests by file, by name or by sampling. To choose a folder is not narrowing."""
        chose_files = any("::" in path or is_project_ending(paths.suffix(path)) for path in self.paths)
        return chose_files or bool(self.names or self.excluded) or self.sampled

    def lists(self, file: File) -> bool:
        """Return True if the file is among those that the check was given."""
        return any(
            file.is_within(given) or (file.folder and paths.is_within(given, file.location)) for given in self.files
        )

    def reaches(self, file: File) -> bool:
        """Return True if the file belongs to the project, or is shared by the project from above."""
        if file.is_within(self.project):
            return True
        if file.folder and paths.is_within(self.project, file.location):
            return True
        return file.role != "source" and paths.is_within(self.project, file.project)

    def covers(self, file: File) -> bool:
        """Return True if a change to the file could change what the check finds."""
        unseen = bool(self.languages) and file.language is not None and file.language not in self.languages
        if unseen or not file.matters:
            return file.location in self.files
        return self.lists(file) if self.files else self.reaches(file)

    def includes(self, other: "Selection") -> Included:
        """Return True if all of `other` is in it, False if `other` is visibly left out, and None if that is open."""
        return least(
            (
                _includes_project(self, other),
                _includes_files(self, other),
                _includes_paths(self, other),
                _includes_names(self, other),
                _includes_suite(self, other),
                _spares(self, other),
                None if self.sampled and not other.sampled else True,
            )
        )


def least(answers: Iterable[Included]) -> Included:
    """Return False if any answer is False, otherwise None if any is None, otherwise True."""
    found = set(answers)
    if False in found:
        return False
    return None if None in found else True


def _includes_project(run: Selection, other: Selection) -> Included:
    if run.languages and other.languages and set(run.languages).isdisjoint(other.languages):
        return False
    if other.project == "/" or paths.is_within(other.project, run.project):
        return True
    if not paths.is_within(run.project, other.project):
        return False
    in_this_part = other.paths and all(paths.name(run.project).lower() in segments(path) for path in other.paths)
    return True if in_this_part else None


def _includes_files(run: Selection, other: Selection) -> Included:
    if not run.files:
        return True
    wanted = other.files or other.paths
    if not wanted:
        return any(paths.is_within(other.project, given) for given in run.files) or None
    return all(any(contains(given, path) for given in run.files) for path in wanted)


def _includes_paths(run: Selection, other: Selection) -> Included:
    if not run.paths or any(not segments(path) for path in run.paths):
        return True
    if not other.paths:
        return None
    return least(_includes_path(run.paths, path) for path in other.paths)


def _includes_path(chosen: tuple[str, ...], path: str) -> Included:
    if any(contains(each, path) for each in chosen):
        return True
    is_partly_chosen = any(contains(path, each) for each in chosen)
    # A failure may be reported by its file's name alone, which does not say what folder that is in.
    is_bare_name = "/" not in path and not all(paths.suffix(each.partition("::")[0]) for each in chosen)
    return None if is_partly_chosen or is_bare_name else False


def _includes_names(run: Selection, other: Selection) -> Included:
    if not run.names or run.names == other.names:
        return True
    if any(mentions(name, (*other.names, *other.paths)) for name in run.names):
        return True
    return False if other.names else None


def _includes_suite(run: Selection, other: Selection) -> Included:
    if set(run.suite) <= set(other.suite) or any(mentions(word, other.paths) for word in run.suite):
        return True
    return False if other.suite and set(run.suite).isdisjoint(other.suite) else None


def _spares(run: Selection, other: Selection) -> Included:
    """Return whether `other` escapes all that the run left out."""
    left_out = [each for each in run.excluded if each not in other.excluded]
    if not left_out:
        return True
    if not other.paths and not other.names:
        return False
    answers: list[Included] = []
    for each in left_out:
        if "/" in each or paths.suffix(each):
            overlaps = any(contains(each, path) or contains(path, each) for path in other.paths)
            answers.append(not overlaps if other.paths else None)
        else:
            answers.append(False if mentions(each, (*other.names, *other.paths)) else None)
    return least(answers)


@lru_cache(maxsize=4096)
def segments(test: str) -> tuple[str, ...]:
    """Return the folders, file and names in a path or a test's id, in lower case and without a file's ending."""
    parts = compiled(r"[/\\.:#*\[\] ]+").split(test.lower())
    return tuple(part for at, part in enumerate(parts) if part and not (at and is_project_ending(part)))


def contains(outer: str, inner: str) -> bool:
    """Return True if the test or folder `inner` lies in `outer`. Either may be relative to any folder above it."""
    wanted, found = segments(outer)[-2:], segments(inner)
    if not wanted:
        return True
    if len(wanted) == 1:
        return wanted[0] in found
    return found[:1] == wanted[1:] or any(found[at : at + 2] == wanted for at in range(len(found)))


def mentions(expression: str, tests: Iterable[str]) -> bool:
    """Return True if a filter such as `cart or tax` or `^TestTotal$` has a word that one of these tests has."""
    text = " ".join(tests).lower()
    words = compiled(r"\w{2,}").findall(expression.lower())
    return any(word in text for word in words if word not in ("and", "or", "not", "test", "tests"))
