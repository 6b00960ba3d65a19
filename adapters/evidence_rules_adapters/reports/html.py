"""The audit as one page, which loads nothing and runs nothing but its own script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from evidence_rules import Gate, __version__

from ..auditing import Totals
from .totals import census_notes, extent


def page(transcripts: Iterable[str], totals: Totals, gate: Gate) -> Iterator[str]:
    """The page in pieces, in ASCII, so that it survives any redirection.

    `transcripts` come from `timeline.embedded`. They are written first, as they arrive, and `totals` is read after.
    """
    template, style, script = (
        files(__package__).joinpath("page", name).read_text("utf-8") for name in ("page.html.j2", "page.css", "page.js")
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"digest": _digest, "number": "{:,}".format}
    pieces = environment.from_string(template).generate(
        transcripts=transcripts,
        totals=totals,
        descriptions={rule.id: rule.description or rule.reason for rule in gate.rules},
        census_notes=census_notes,
        extent=extent,
        style=style,
        script=script,
        version=__version__,
    )
    return (piece.encode("ascii", "xmlcharrefreplace").decode() for piece in pieces)


def _digest(source: str) -> str:
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()
