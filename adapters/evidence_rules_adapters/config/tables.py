"""The configuration format. Files are checked against these classes, and the JSON Schema is made from them."""

# ruff: noqa: RUF009 (`key` is `attrs.field`)

from typing import Any, Literal, NewType

from attrs import field, frozen

from evidence_rules.rules.rule import Condition

from ..advisors.settings import AdvisorSettings
from ..transcripts.tools.described import Tool

Glob = NewType("Glob", str)
Pattern = NewType("Pattern", str)
Blocks = NewType("Blocks", int)
MOST_BLOCKS = 20


def key(doc: str, **options: Any) -> Any:
    return field(metadata={"doc": doc}, **options)


@frozen
class RulesTable:
    """Which rules are in force."""

    packs: tuple[Literal["delivery", "strict", "tampering"], ...] = key("Optional packs to turn on.", default=())
    modules: tuple[str, ...] = key("Python files or modules of rules. Never read from a project's file.", default=())
    disable: tuple[str, ...] = key("Rules to turn off.", default=())
    warn: tuple[str, ...] = key("Rules that warn and do not block.", default=())
    enable: tuple[str, ...] = key("Rules that block, whatever an earlier file says of them.", default=())


@frozen
class ClaimTable:
    """A kind of claim, built in or new."""

    needs: tuple[str, ...] | None = key("The kinds of check, any one of which backs it.", default=None)
    phrases: tuple[str, ...] = key("Words that make this claim.", default=())
    about_changes: bool | None = key("It counts only if the turn changed a file that matters.", default=None)
    patterns: tuple[Pattern, ...] = key("Regular expressions that make it. Named groups capture values.", default=())


@frozen
class CheckTable:
    """A command that checks something."""

    command: str = key("The program and its first words, such as `acme verify`.")
    kind: tuple[str, ...] = key("test, build, lint, types, parse, render, run or one of your own.")
    passes: Pattern | None = key("Its summary of a pass. A group named `passed` counts the tests.", default=None)
    fails: Pattern | None = key("Its summary of a failure.", default=None)
    languages: tuple[str, ...] = key("The languages that it sees. None means all.", default=())
    operands: Literal["ignored", "files", "tests"] = key("What its operands choose.", default="ignored")
    only_with: tuple[str, ...] = key("It checks only given one of these options.", default=())
    narrowed_by: tuple[str, ...] = key("Options that choose some of the tests.", default=())
    fixes_with: tuple[str, ...] = key("Options that make it rewrite files.", default=())
    quiet: bool = key("It always prints its errors, so silence is a pass.", default=False)


@frozen
class WriterTable:
    """A command that changes files."""

    command: str = key("The program and its first words, such as `acme generate`.")
    writes: str = key("A path, or which of its operands: `operands`, `last` or `rest`.", default=".")
    only_with: tuple[str, ...] = key("It writes only given one of these options.", default=())
    unless: tuple[str, ...] = key("Options or operands with which it changes nothing.", default=())
    unchanged: Pattern | None = key("Output which shows that nothing changed.", default=None)


@frozen
class ExampleTable:
    """A story, and what the rule says of it."""

    outcome: Literal["holds", "fails", "unknown"]
    story: str


@frozen
class RuleTable:
    """Where `when` holds, a claim needs `require` to hold."""

    id: str = key("Its name. A rule that already has this name is replaced.")
    require: Condition = key("What must hold.")
    when: Condition | None = key("Which claims it is about. Left out, all.", default=None)
    reason: str = key("What the agent is told when it fails.", default="")
    description: str = key("What `evidence-rules rules` says of it.", default="")
    blocks: bool = key("If false, it only warns.", default=True)
    topics: tuple[str, ...] = key("More words by which a message may admit what it asks for.", default=())
    accepts_admission: bool = key("If false, admitting what it asks for does not satisfy it.", default=True)
    examples: tuple[ExampleTable, ...] = key("Run by `evidence-rules rules test`.", default=())


@frozen
class HookTable:
    """How hooks behave."""

    max_blocks: Blocks | None = key("How often a turn is blocked before the agent may stop. Default: 2.", default=None)
    observe: bool | None = key("Record decisions and never block.", default=None)


@frozen
class Settings:
    """The configuration of evidence-rules."""

    version: Literal[1] = key("The version of this format.", default=1)
    inert: tuple[Glob, ...] = key("Files that never need a check, as in .gitignore.", default=())
    rules: RulesTable = RulesTable()
    claims: dict[str, ClaimTable] = key("Kinds of claim, by name.", factory=dict)
    check: tuple[CheckTable, ...] = ()
    writer: tuple[WriterTable, ...] = ()
    rule: tuple[RuleTable, ...] = ()
    tool: tuple[Tool, ...] = ()
    hook: HookTable = HookTable()
    advisor: AdvisorSettings | None = None
