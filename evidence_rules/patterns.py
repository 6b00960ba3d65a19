"""Regular expressions that cost nothing until a run needs them."""

import re
from collections.abc import Iterable
from functools import cache


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """The pattern, compiled on first use, with `^` and `$` matching at each line."""
    return re.compile(pattern, re.MULTILINE)


def words(value: str | Iterable[str]) -> tuple[str, ...]:
    """Lets a table give a list of names as one string."""
    return tuple(value.split() if isinstance(value, str) else value)
