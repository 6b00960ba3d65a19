"""What an agent says when its answer is an object."""

from collections.abc import Iterator

from ...transcripts.loading import plain


def words_of(output: object) -> str:
    """Return each text in the answer as a paragraph. As JSON they would read as quotations, which claim nothing."""
    return "\n\n".join(_texts(plain(output)))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
