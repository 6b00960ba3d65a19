"""Loads the configuration, from the cache where its files have not changed.

The cache saves a hook about a quarter of its time. Like the record of trust, it is in the user's own folder.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from evidence_rules import __version__
from evidence_rules.errors import ConfigError

from . import files
from .model import Config, digest

# Projects share this many entries of the cache, so that its folder never needs tidying.
_SLOTS = 64


def load_config(path: str | None = None, *, cwd: str | None = None, trusted: bool = False) -> Config:
    """Return the user's configuration, with the project's files from `cwd` upward laid over it.

    A `path`, or else `EVIDENCE_RULES_CONFIG`, takes the place of the project's files and counts as the user's own.

    An agent can edit a project's files. So their tightenings apply at once, their loosenings only after
    `evidence-rules trust`, and a mistake in one is a notice. With `trusted`, as when a person runs a command, they
    apply in full and a mistake raises `ConfigError`, as it always does in the user's own files.
    """
    path = path or os.environ.get("EVIDENCE_RULES_CONFIG")
    own = files.own_files(path)
    places = [] if path else list(files.project_places(cwd))
    approvals, notices = _approvals() if places and not trusted else ({}, [])
    project = [place for place in places if place in approvals or files.holds_configuration(place)]
    if not (own or project):
        return Config(notices=tuple(notices))
    build = partial(_parse, own, project, None if trusted else approvals, notices)
    return build()[0] if trusted else _cached(own, project, build)


def _approvals() -> tuple[dict[str, files.Approval], list[str]]:
    """Return the record of trust, or else a notice that it cannot be read."""
    try:
        return files.read_approvals(), []
    except ConfigError as error:
        return {}, [f"{error}. No project's file is trusted."] if os.path.exists(files.trust_file()) else []


def _parse(
    own: list[str], project: list[str], approvals: dict[str, files.Approval] | None, notices: list[str]
) -> tuple[Config, bool]:
    """Return the configuration, and whether it depends on these files alone. With no `approvals`, all are trusted."""
    from .merging import Merger
    from .tables import read_file

    merger = Merger(own)
    for path in project:
        if approvals is not None:
            merger.add_guarded(path, approvals.get(path))
        elif file := read_file(path):
            merger.add_in_full(file)
    merger.notices += notices
    return merger.config(), not merger.ran_python


def _cached(own: list[str], project: list[str], build: Callable[[], tuple[Config, bool]]) -> Config:
    """Return the cached configuration if every file that went into it is the same, byte for byte."""
    import pickle

    key = _key(own, project)
    entry = os.path.join(files.user_state_dir(), "cache", f"{int(digest([own, project]), 16) % _SLOTS}.pickle")
    with suppress(Exception), open(entry, "rb") as stream:  # whatever is wrong with an entry, it is made again
        if pickle.load(stream) == key and isinstance(config := pickle.load(stream), Config):
            return config
    config, is_pure = build()
    if is_pure and key == _key(own, project) and all(map(os.path.isfile, own)):
        config.fingerprint()  # it is kept with the rest
        with suppress(OSError):
            files.write_state(entry, pickle.dumps(key) + pickle.dumps(config))
    return config


def _key(own: list[str], project: list[str]) -> object:
    installation = __version__, sys.version, __file__, os.stat(__file__).st_mtime_ns
    contents = [_content(path) for path in (*own, *project, files.trust_file())]
    return installation, files.user_config_dir(), own, project, contents


def _content(path: str) -> bytes | None:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                return stream.read(8 * files.LARGEST_FILE)
    return None
