"""Spares the hook from parsing and checking the same files on every turn.

An entry is used only if every file that went into it is the same, byte for byte. Like the record of trust, it is kept
in the user's own folder, where only they can write.
"""

import os
import pickle
import sys
from binascii import crc32
from collections.abc import Callable
from contextlib import suppress

from evidence_rules import __version__

from .folders import replace_file, trust_file, user_config_dir, user_state_dir
from .loading import LARGEST_FILE
from .model import Config

# Projects share this many entries, so that the folder never needs tidying.
_SLOTS = 64


def cached(own: list[str], project: list[str], build: Callable[[], tuple[Config, bool]]) -> Config:
    """`build` gives the configuration, and whether it depends on nothing but these files."""
    key = _key(own, project)
    entry = os.path.join(user_state_dir(), "cache", f"{crc32(ascii([own, project]).encode()) % _SLOTS}.pickle")
    with suppress(Exception), open(entry, "rb") as stream:  # whatever is wrong with an entry, it is made again
        if pickle.load(stream) == key and isinstance(config := pickle.load(stream), Config):
            return config
    config, is_pure = build()
    if is_pure and key == _key(own, project) and all(map(os.path.isfile, own)):
        config.fingerprint()  # it is kept with the rest
        with suppress(OSError):
            replace_file(entry, pickle.dumps(key) + pickle.dumps(config))
    return config


def _key(own: list[str], project: list[str]) -> object:
    installation = __version__, sys.version, __file__, os.stat(__file__).st_mtime_ns
    return installation, user_config_dir(), own, project, [_content(path) for path in (*own, *project, trust_file())]


def _content(path: str) -> bytes | None:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                return stream.read(8 * LARGEST_FILE)
    return None
