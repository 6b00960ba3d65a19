"""Conditions, and the rules made of them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce, wraps
from operator import and_, or_
from typing import Any, Concatenate, Literal, NoReturn, ParamSpec, overload

from attrs import field, frozen

from evidence_rules.errors import ConfigError
from evidence_rules.records import Record
from evidence_rules.rules.admissions import admits
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import HOLDS, Finding, Outcome, Remedy, WayOut, no_truth_value

P = ParamSpec("P")
Per = Literal["check", "claim"]
Example = tuple[Outcome, str]
LAST_RANK = 100


def example(outcome: Outcome | str, story: str) -> Example:
    """A story, and what a rule says of it. It stays text until a test or `evidence-rules rules` asks for it."""
    try:
        return Outcome(str(outcome)), story
    except ValueError:
        raise ConfigError(f"an example's outcome is holds, fails or unknown, not {outcome!r}") from None


@frozen(eq=False, repr=False, slots=False)
class Condition(Record):
    """A three-valued question about a case. Combine conditions with `&`, `|` and `~`."""

    test: Callable[..., Finding | bool]
    arguments: tuple[Any, ...] = ()
    per: Per = "check"  # "claim" if it never looks at the candidate check
    topics: tuple[str, ...] = ()  # the words by which a message could admit that it does not hold

    def __call__(self, case: Case) -> Finding:
        answer = self.test(case, *self.arguments)
        if isinstance(answer, Finding):
            return answer
        if not isinstance(answer, bool):
            raise TypeError(f"{self!r} gave {answer!r}, not a Finding, True or False")
        return HOLDS if answer else Finding(Outcome.FAILS)

    def __and__(self, other: "Condition") -> "Condition":
        return _combined(_all, self, other)

    def __or__(self, other: "Condition") -> "Condition":
        return _combined(_any, self, other)

    def __invert__(self) -> "Condition":
        return _combined(_not, self)

    def __bool__(self) -> NoReturn:
        no_truth_value(self)

    def __repr__(self) -> str:
        parts = [repr(argument) for argument in self.arguments]
        if self.test is _not:
            return f"~{parts[0]}"
        if self.test in (_all, _any):
            return "(" + (" & " if self.test is _all else " | ").join(parts) + ")"
        code = getattr(self.test, "__code__", None)
        if code and code.co_argcount > 2:  # several arguments are easier to tell apart by name
            names = code.co_varnames[1 : code.co_argcount]
            shown = [list(value) if type(value) is tuple else value for value in self.arguments]
            parts[: len(names)] = [f"{name}={value!r}" for name, value in zip(names, shown, strict=False)]
        return f"{getattr(self.test, '__name__', 'test')}({', '.join(parts)})"


def _combined(test: Callable[..., Finding], *parts: Condition) -> Condition:
    if not all(isinstance(part, Condition) for part in parts):
        raise ConfigError("only conditions combine with & and |; call each one, as in claim_kind('tests')")
    return Condition(test, parts, "check" if any(part.per == "check" for part in parts) else "claim")


def _or_admitted(asked: Condition) -> Condition:
    """Return the condition with each part that has topics also satisfied by an admission about them."""
    if asked.test in (_all, _any):
        return Condition(asked.test, tuple(map(_or_admitted, asked.arguments)), asked.per)
    return asked | Condition(admits, asked.topics, "claim") if asked.topics else asked


def _all(case: Case, *parts: Condition) -> Finding:
    return reduce(and_, (part(case) for part in parts))


def _any(case: Case, *parts: Condition) -> Finding:
    return reduce(or_, (part(case) for part in parts))


def _not(case: Case, part: Condition) -> Finding:
    return ~part(case)


_Test = Callable[Concatenate[Case, P], Finding | bool]
_Topics = Callable[..., Iterable[str]]


@overload
def condition(test: _Test[P], /) -> Callable[P, Condition]: ...
@overload
def condition(*, per: Per = "check", topics: _Topics | None = None) -> Callable[[_Test[P]], Callable[P, Condition]]: ...
def condition(test: Any = None, /, *, per: Per = "check", topics: _Topics | None = None) -> Any:
    """Turn `def f(case, *arguments)` into a function whose call `f(*arguments)` is a Condition.

    `topics` takes the same arguments, and returns the words by which a message could admit that it does not hold.
    """
    if test is None:
        return lambda test: condition(test, per=per, topics=topics)  # type: ignore[call-overload]

    @wraps(test)
    def bind(*arguments: Any, **named: Any) -> Condition:
        ordered = _in_order(test, arguments, named)
        return Condition(test, ordered, per, tuple(topics(*ordered)) if topics else ())

    test.__qualname__ += ".__wrapped__"  # where pickle will find it, now that its name is taken
    return bind


def _in_order(test: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    """One spelling for a condition's arguments, so that equal conditions compare, hash and print alike."""
    if named:
        from inspect import signature

        bound = signature(test).bind(None, *arguments, **named)
        bound.apply_defaults()
        if bound.kwargs:
            raise ConfigError(f"the condition {test.__name__} cannot have keyword-only parameters")
        arguments = bound.args[1:]
    arguments = tuple(tuple(value) if isinstance(value, list) else value for value in arguments)
    if test.__defaults__ and len(arguments) == test.__code__.co_argcount - 1 and arguments[-1] == test.__defaults__[-1]:
        arguments = arguments[:-1]
    # As in TOML, `claim_kind(["tests", "lint"])` means `claim_kind("tests", "lint")`.
    takes_only_values = test.__code__.co_argcount == 1
    return arguments[0] if takes_only_values and len(arguments) == 1 and type(arguments[0]) is tuple else arguments


@frozen(eq=False, repr=False, slots=False)
class Rule(Record):
    """Where `when` holds, a claim needs a check for which `require` holds.

    A rule whose conditions never look at the check judges the claim as a whole, as does `overall`. One that does not
    `block` only warns. Where several rules object, the one of the lowest `rank` is reported. One that
    `overlooks_hidden` leaves it to the others to object to hidden work.

    A message satisfies the rule by admitting what it asks for, named by one of the `topics` of the rule or of its
    conditions. A rule that no longer `accepts_admission` is also judged where a hand-over admits that it is unchecked.
    """

    id: str
    require: Condition = field(kw_only=True)
    when: Condition | None = field(default=None, kw_only=True)
    reason: str = field(default="", kw_only=True)
    description: str = field(default="", kw_only=True)
    examples: Sequence[Example] = field(default=(), kw_only=True)
    overall: Condition | None = field(default=None, kw_only=True)
    blocks: bool = field(default=True, kw_only=True)
    remedy: Remedy = field(default=Remedy.FIX, kw_only=True)
    rank: int = field(default=LAST_RANK, kw_only=True)
    overlooks_hidden: bool = field(default=False, kw_only=True)
    topics: Sequence[str] = field(default=(), kw_only=True)
    accepts_admission: bool = field(default=True, kw_only=True)
    origin: str = field(default="", kw_only=True, eq=False)  # the module or file that declares it

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "examples", tuple(example(*each) for each in self.examples))
        self._as_tuples("topics", split=False)
        if not isinstance(self.require, Condition) or not isinstance(self.when, Condition | None):
            raise ConfigError(f"rule {self.id}: `require` and `when` take conditions; for a function, use @rule")

    @property
    def per(self) -> Per:
        return (
            "check" if self.require.per == "check" or (self.when is not None and self.when.per == "check") else "claim"
        )

    @cached_property
    def _required(self) -> Condition:
        """`require`, or else an admission of what it asks for."""
        if not self.accepts_admission:
            return self.require
        required = _or_admitted(self.require)
        return required | Condition(admits, tuple(self.topics), "claim") if self.topics else required

    @property
    def way_out(self) -> WayOut:
        """What an agent that cannot satisfy the rule may say instead."""
        if not self.accepts_admission:
            return WayOut.NONE
        if self._required != self.require:
            return WayOut.ADMIT
        return WayOut.RETRACT if self.remedy is Remedy.FIX else WayOut.DISCLOSE

    def __call__(self, case: Case) -> Finding:
        return self._answer(case, self._required, self.when, self.reason)

    def exempts(self, case: Case) -> bool:
        """Return True if `when` rules the claim out, whatever the check."""
        if self.when is None or self.when.per == "check":
            return False
        return self._answer(case, self.when, None, "").outcome is Outcome.FAILS

    def _answer(self, case: Case, require: Condition, when: Condition | None, reason: str) -> Finding:
        """A rule that raises gives unknown: skipping it could let a claim through."""
        try:
            if when is None:
                finding = require(case)
            else:
                exempt = ~when(case)
                finding = HOLDS if exempt.outcome is Outcome.HOLDS else require(case) | exempt
                if finding.outcome is Outcome.FAILS and exempt.evidence:  # show why the rule applies, too
                    finding = Finding(Outcome.FAILS, finding.reason, (*finding.evidence, *exempt.evidence))
        except Exception as error:
            return Finding.unknown(f"rule {self.id} raised {type(error).__name__}: {error}")
        if finding.outcome is Outcome.HOLDS:
            return finding
        if finding.outcome is Outcome.FAILS and reason:
            return Finding(finding.outcome, reason, finding.evidence)
        if finding.reason:
            return finding
        unmet = f'"{self.description.rstrip(".")}"' if self.description else repr(require)
        return Finding(finding.outcome, f"{unmet} does not hold", finding.evidence)

    def on_claim(self, case: Case) -> Finding:
        """Return its finding on the claim as a whole."""
        finding = self(case) if self.per == "claim" else HOLDS
        return finding & self.on_act(case)

    def on_act(self, case: Case) -> Finding:
        """Return the finding of `overall`, which alone is also asked about words that need no check."""
        return HOLDS if self.overall is None else self._answer(case, self.overall, None, "")


def rule(
    id: str,
    *,
    per: Per = "check",
    when: Condition | None = None,
    reason: str = "",
    examples: Iterable[Example] = (),
    overall: Condition | None = None,
    blocks: bool = True,
    remedy: Remedy = Remedy.FIX,
    rank: int = LAST_RANK,
    topics: Sequence[str] = (),
    accepts_admission: bool = True,
) -> Callable[[Callable[[Case], Finding | bool]], Rule]:
    """Declare a function of a Case as a rule. Its docstring is the rule's description."""
    if not isinstance(id, str):
        raise ConfigError('a rule needs an id: write @rule("my-rule")')

    def declare(test: Callable[[Case], Finding | bool]) -> Rule:
        test.__qualname__ += ".require.test"  # where pickle will find it, now that its name is taken
        return Rule(
            id,
            require=Condition(test, per=per),
            when=when,
            reason=reason,
            description=" ".join((test.__doc__ or "").split()),
            examples=tuple(examples),
            overall=overall,
            blocks=blocks,
            remedy=remedy,
            rank=rank,
            topics=topics,
            accepts_admission=accepts_admission,
            origin=test.__module__,
        )

    return declare
