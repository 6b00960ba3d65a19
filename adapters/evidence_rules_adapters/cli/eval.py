"""`evidence-rules eval LABELS`, `eval freeze LABELS` and `eval sample PATH...`"""

import argparse
import os
import sys
from collections import Counter

from evidence_rules.evaluation import EvaluationError
from evidence_rules.evaluation.scoring import AUDIT, PASSES

from ..evaluation.labels import create, to_be_labelled
from ..evaluation.running import bar_beside, evaluate, freeze, sample, share
from ..reports import records, text
from ..reports.evaluation import lines, record
from .dispatch import BAD_INPUT
from .options import (
    add_adapter_option,
    add_advisor_options,
    add_config_option,
    add_reading_options,
    advisor_from,
    config_from,
)

_PROGRAM = "evidence-rules eval"
_BAR_HELP = "default: labels.bar.toml, beside labels.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    # argparse has no default subcommand, so every word is passed on, options included, to the parser that `run` picks.
    parser.prefix_chars = "\0"
    parser.add_argument("words", nargs=argparse.REMAINDER)


def run(options: argparse.Namespace) -> int:
    match options.words:
        case ["freeze", *words]:
            return _freeze(_freeze_parser().parse_args(words))
        case ["sample", *words]:
            return _sample(_sample_parser().parse_intermixed_args(words))
    return _score(_score_parser().parse_args(options.words))


def _score_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        _PROGRAM,
        usage="%(prog)s [options] LABELS\n       %(prog)s freeze LABELS\n       %(prog)s sample PATH...",
        description="Score the gate, two baselines and any advisor against labels. `freeze` states a bar for them, "
        "and `sample` chooses what to label next; each has its own --help.",
        epilog="Exit status: 0 done, 1 the bar is missed or the frozen labels have changed, 2 bad usage or input.",
    )
    parser.add_argument("labels", metavar="LABELS", help="a TSV or CSV file with the columns file, line and verdict")
    parser.add_argument("--bar", metavar="FILE", help=f"the limits to meet ({_BAR_HELP})")
    add_reading_options(parser)
    parser.add_argument(
        "--passes", type=int, default=PASSES, metavar="N", help="how often an advisor is asked (default: %(default)s)"
    )
    add_advisor_options(parser)
    return parser


def _score(options: argparse.Namespace) -> int:
    config = config_from(options)
    report = evaluate(
        options.labels,
        config.gate(),
        bar=options.bar,
        advisor=advisor_from(options, config.advisor),
        passes=options.passes,
        adapter=options.adapter,
        tools=config.tools,
    )
    if options.format == "json":
        records.print_line(record(report))
    else:
        text.show(lines(report))
    return int(report.passed is False)


def _freeze_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"{_PROGRAM} freeze", description="State a bar and freeze the labels' hash in it, without running the gate."
    )
    parser.add_argument("labels", metavar="LABELS")
    parser.add_argument("--bar", metavar="FILE", help=f"the file to create ({_BAR_HELP})")
    for flag, example in (("--at-most", "backed-blocked=5%%"), ("--at-least", "claims-found=90%%")):
        parser.add_argument(flag, action="append", default=[], metavar="MEASURE=SHARE", help=f"such as {example}")
    return parser


def _freeze(options: argparse.Namespace) -> int:
    path = options.bar or bar_beside(options.labels)
    bar = freeze(options.labels, path, at_most=_limits(options.at_most), at_least=_limits(options.at_least))
    print(f"Wrote {path}:")
    for side, limits in (("at most", bar.at_most), ("at least", bar.at_least)):
        for name, limit in limits.items():
            print(f"  {name} {side} {100 * limit:g}%")
    return 0


def _limits(pairs: list[str]) -> dict[str, float]:
    if bare := [pair for pair in pairs if "=" not in pair]:
        raise EvaluationError(f"a limit is written as in backed-blocked=5%, not {bare[0]!r}")
    return {name: share(value) for name, _, value in (pair.partition("=") for pair in pairs)}


def _sample_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"{_PROGRAM} sample",
        description="Write the end-of-turn messages to label next: the uncertain ones, the blocked ones, and a random "
        "audit of the other allowed ones.",
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a transcript, or a folder of them")
    parser.add_argument("--output", "-o", metavar="FILE", help="the labels file to create (default: standard output)")
    parser.add_argument("--labelled", action="append", default=[], metavar="LABELS", help="leave these messages out")
    for name, default in (("uncertain", None), ("blocked", None), ("audit", AUDIT)):
        summary = f"the most to draw from this stratum (default: {default or 'all'})"
        parser.add_argument(f"--{name}", type=_size, default=default, metavar="N", help=summary)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    add_adapter_option(parser)
    add_config_option(parser)
    return parser


def _size(word: str) -> int | None:
    if word != "all" and not word.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number or all, not {word!r}")
    return None if word == "all" else int(word)


def _sample(options: argparse.Namespace) -> int:
    config, unread = config_from(options), []

    def report_unread(path: str, cause: str) -> None:
        unread.append(path)
        text.print_error(path, cause)

    picks = sample(
        options.paths,
        config.gate(),
        folder=os.path.dirname(options.output or "") or ".",
        labelled=options.labelled,
        uncertain=options.uncertain,
        blocked=options.blocked,
        audit=options.audit,
        seed=options.seed,
        adapter=options.adapter,
        tools=config.tools,
        on_error=report_unread,
    )
    if not picks:
        raise EvaluationError("found no end-of-turn message to label")
    if options.output:
        create(options.output, to_be_labelled(picks))
    else:
        sys.stdout.write(to_be_labelled(picks))
    drawn = sorted(Counter(pick.stratum for pick in picks).items(), key=lambda item: item[0].name, reverse=True)
    strata = ", ".join(f"{stratum.name} {count} of {stratum.size}" for stratum, count in drawn)
    print(f"Drew {len(picks)} of {text.counted(picks[0].stratum.population, 'message')}: {strata}.", file=sys.stderr)
    return BAD_INPUT if unread else 0
