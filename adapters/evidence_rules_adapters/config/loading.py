"""Finds the configuration files, without parsing any."""

import os
from collections.abc import Iterator

from evidence_rules.errors import ConfigError

from .folders import trust_file, user_config_dir
from .model import Config

PROJECT_FILE = "evidence-rules.toml"
PYPROJECT = "pyproject.toml"
LARGEST_FILE = 1 << 20


def load_config(path: str | None = None, *, cwd: str | None = None, trusted: bool = False) -> Config:
    """The user's configuration, with the project's files from `cwd` upward laid over it.

    A `path`, or else `EVIDENCE_RULES_CONFIG`, takes the place of the project's files and counts as the user's own.

    An agent can edit a project's files. So their tightenings apply at once, their loosenings only after
    `evidence-rules trust`, and a mistake in one is a notice. With `trusted`, as when a person runs a command, they
    apply in full and a mistake raises `ConfigError`, as it always does in the user's own files.
    """
    path = path or os.environ.get("EVIDENCE_RULES_CONFIG")
    own = own_files(path)
    places = [] if path else list(project_places(cwd))
    found = [place for place in places if holds_configuration(place)]
    approvals, notices = {}, []
    if places and not trusted and os.path.exists(trust_file()):
        from .trust import read_approvals

        try:
            approvals = read_approvals()
        except ConfigError as error:
            notices.append(f"{error}. No project's file is trusted.")
    project = [place for place in places if place in found or place in approvals]
    if not (own or project):
        return Config(notices=tuple(notices))

    def build() -> tuple[Config, bool]:
        from .merging import merge

        merger = merge(own, project, approvals, trusted)
        merger.notices += notices
        return merger.config(), not merger.ran_python

    if trusted:
        return build()[0]
    from .cache import cached

    return cached(own, project, build)


def own_files(path: str | None = None) -> list[str]:
    usual = user_file()
    files = [usual] if os.path.exists(usual) else []
    return list(dict.fromkeys([*files, os.path.abspath(os.path.expanduser(path))])) if path else files


def user_file() -> str:
    return os.path.join(user_config_dir(), "config.toml")


def project_places(cwd: str | None) -> Iterator[str]:
    """Every place where a project's file could be, outermost first. All apply, so that none can hide another."""
    try:
        folders = [os.path.realpath(cwd or ".")]
    except FileNotFoundError:  # the current folder has been deleted
        return
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    for folder in reversed(folders):
        yield os.path.join(folder, PYPROJECT)
        yield os.path.join(folder, PROJECT_FILE)


def holds_configuration(place: str) -> bool:
    """Whether the file is worth parsing. Only a regular file is opened, since a pipe would stall the hook."""
    if not os.path.isfile(place):
        return False
    if not place.endswith(PYPROJECT):
        return True
    try:
        with open(place, "rb") as file:
            text = file.read(LARGEST_FILE).translate(None, b" \t\"'").replace(b"_", b"-")
    except OSError:
        return False
    spelled_apart = b"[tool]" in text or b"tool={" in text
    return b"tool.evidence-rules" in text or (spelled_apart and b"evidence-rules" in text)
