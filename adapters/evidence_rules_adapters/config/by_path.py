"""Gives a Python file a module name that spells its path, so that a worker process can unpickle its rules.

This module poses as the package of all such names. Importing it, as `pickle` does first, installs their finder.
"""

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

__path__: list[str] = []


def module_name(path: str) -> str:
    return f"{__name__}.{os.fsencode(os.path.abspath(path)).hex()}"


def path_of(name: str) -> str | None:
    package, _, spelled = name.rpartition(".")
    return os.fsdecode(bytes.fromhex(spelled)) if package == __name__ else None


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file = path_of(name)
        return spec_from_file_location(name, file) if file and os.path.isfile(file) else None


sys.meta_path.append(_Finder)
