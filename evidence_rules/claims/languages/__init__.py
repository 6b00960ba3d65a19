"""The phrase tables, one a language, and the signs that tell which a text needs."""

from collections.abc import Mapping

UNSPACED = frozenset({"zh", "ja", "ko"})


def languages_of(text: str) -> tuple[str, ...]:
    return ("common", "en")


def table(name: str) -> Mapping[str, str]:
    phrases: Mapping[str, str] = __import__(f"{__name__}.{name}", fromlist=["PHRASES"]).PHRASES
    return phrases
