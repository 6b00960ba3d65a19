"""The results, as rows of a Markdown table."""

from typing import NamedTuple


class Row(NamedTuple):
    """`met` is None where there is no bar."""

    work: str
    ours: str
    rival: str = ""
    ratio: str = ""
    bar: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {None: "", True: ": met", False: ": **MISSED**"}[self.met]
        return f"| {self.work} | {self.ours} | {self.rival} | {self.ratio} | {self.bar}{verdict} |"


HEADING = "| Work | evidence-rules | proof-of-done | Ratio | Must reach |\n|---|---|---|---|---|"


def raced(work: str, shown: tuple[str, str], speedup: float, at_least: float | None = None) -> Row:
    if at_least is None:
        return Row(work, *shown, f"{speedup:.2f}x")
    return Row(work, *shown, f"{speedup:.2f}x", f"{at_least:g}x", speedup >= at_least)


def limited(work: str, value: float, unit: str, under: float, rival: str = "") -> Row:
    return Row(work, f"{value:.3g}{unit}", rival, "", f"under {under:g}{unit}", value < under)
