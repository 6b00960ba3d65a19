"""The user's own Python modules of rules.

A file gets a module name that spells its path, so that a worker process can unpickle its rules. This module poses as
the package of all such names, and importing it, as `pickle` does first, installs their finder.
"""

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

from attrs import evolve

from evidence_rules import Checker, ClaimKind, Rule, RuleSet, Writer
from evidence_rules.errors import ConfigError

__path__: list[str] = []


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, spelled = name.rpartition(".")
        file = os.fsdecode(bytes.fromhex(spelled)) if package == __name__ else ""
        return spec_from_file_location(name, file) if os.path.isfile(file) else None


sys.meta_path.append(_Finder)


def declarations(name: str, folder: str) -> list[Any]:
    """Return what a module has at its top level or in a list there. `name` is a file from `folder`, or importable."""
    module = _load(name, folder)
    built_in = list(RuleSet.default())
    found: list[Any] = []
    for value in _values(module):
        if isinstance(value, Rule) and value not in built_in:
            found.append(evolve(value, origin=module.__file__ or name))
        elif isinstance(value, ClaimKind | Checker | Writer):
            found.append(value)
    RuleSet(value for value in found if isinstance(value, Rule))  # refuses two rules of one name
    if (detector := getattr(module, "detector", None)) is not None:
        if isinstance(detector, type) or not hasattr(detector, "read"):
            raise ConfigError(f"`detector` in {name} must be an object with a read(message) method")
        found.append(detector)
    if not found:
        raise ConfigError(f"{name} declares no rule, kind of claim, command or detector")
    return found


def _values(module: ModuleType) -> Iterator[object]:
    for name, value in vars(module).items():
        if not name.startswith("_"):
            yield from value if isinstance(value, list | tuple | RuleSet) else [value]


def _load(name: str, folder: str) -> ModuleType:
    path = os.path.join(folder, os.path.expanduser(name))
    if name.endswith(".py") and not os.path.isfile(path):
        raise ConfigError(f"there is no file {path}")
    spelled = f"{__name__}.{os.fsencode(os.path.abspath(path)).hex()}"
    try:
        return import_module(spelled if name.endswith(".py") else name)
    except (Exception, SystemExit) as error:
        from traceback import extract_tb

        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == os.path.abspath(path)]
        place = f"{name}, line {lines[-1]}," if lines else name
        hint = f'; for the file, write "{name}.py"' if os.path.isfile(f"{path}.py") else ""
        raise ConfigError(f"{place} raised {type(error).__name__}: {error}{hint}") from None
