"""The tree of a command line, and the grammar of lists and pipelines that every dialect shares."""

import re
from typing import Literal, TypeAlias

from evidence_rules.errors import EvidenceRulesError

MAX_LENGTH = 1_000_000
MAX_DEPTH = 50
QUOTED_DOLLAR = "\1"  # stands in a word for a `$` that this shell does not expand

Kind: TypeAlias = Literal["simple", "group", "subshell", "branch", "for"]
Script: TypeAlias = list["Pipeline"]


class ShellSyntaxError(EvidenceRulesError):
    """A command line is malformed, too long or too deeply nested."""


class ShellLimitError(ShellSyntaxError):
    """A command line may be well formed, but is more than can be read."""


class Stage:
    """One stage of a pipeline: a simple command's words, or the body of a compound one.

    A `for` has its variable and values as `words`. A `branch` may run its body once, often or never.
    """

    def __init__(self, kind: Kind = "simple", words: list[str] | None = None, body: Script | None = None) -> None:
        self.kind = kind
        self.words = words or []
        self.body = body or []
        self.redirects: list[tuple[str, str]] = []
        self.substitutions: Script = []
        self.stdin: str | None = None

    @property
    def is_empty(self) -> bool:
        return self.kind == "simple" and not self.words and not self.redirects


class Pipeline:
    def __init__(self, stages: list[Stage], joiner: str = ";", negated: bool = False, background: bool = False) -> None:
        self.stages = stages
        self.joiner = joiner  # what stands between it and the one before: ";", "&&" or "||"
        self.negated = negated
        self.background = background


class Parser:
    """Recursive descent over one text. A dialect says what a stage is, and what counts as blank."""

    blank: re.Pattern[str]

    def __init__(self, text: str, depth: int = 0) -> None:
        if len(text) > MAX_LENGTH:
            raise ShellLimitError("the command is over 1 MB long")
        self.text = text.replace("\0", "").replace(QUOTED_DOLLAR, "?")
        self.at = 0
        self.depth = depth

    def parse(self) -> Script:
        script = self.script()
        if self.at < len(self.text):
            raise self.unexpected()
        return script

    def stage(self) -> Stage:
        raise NotImplementedError

    def at_closer(self) -> bool:
        raise NotImplementedError

    def end_line(self) -> None:
        self.at += 1

    def script(self) -> Script:
        """Return the pipelines up to the end of the text or a closing token, which is left unread."""
        if self.depth > MAX_DEPTH:
            raise ShellLimitError(f"the command is nested over {MAX_DEPTH} deep")
        self.depth += 1
        script: Script = []
        while self.skip_lines() and not self.at_closer():
            start = len(script)
            script.append(self.pipeline(";"))
            while (joiner := self.text[self.at : self.at + 2]) in ("&&", "||"):
                self.at += 2
                self.skip_lines()
                script.append(self.pipeline(joiner))
            if self.take("&"):
                script[start:] = [Pipeline([Stage("subshell", body=script[start:])], background=True)]
            elif self.peek() not in ("", "\n") and not self.at_closer() and not self.take(";"):
                raise self.unexpected()
        self.depth -= 1
        return script

    def pipeline(self, joiner: str) -> Pipeline:
        negated = False
        while self.peek() == "!" and (self.take("! ") or self.take("!\t")):
            negated = True  # twice is no negation, but it is safe to take it for one
        if negated and self.peek() in ("", "\n", ";"):
            return Pipeline([Stage()], joiner, negated)
        stages = [self.stage()]
        while self.peek() == "|" and not self.text.startswith("||", self.at):
            self.at += 2 if self.text.startswith("|&", self.at) else 1
            self.skip_lines()
            stages.append(self.stage())
        return Pipeline(stages, joiner, negated)

    def peek(self) -> str:
        """Pass over blanks and comments, and return the next character."""
        character = self.text[self.at : self.at + 1]
        if character not in " \t\r\\`#":
            return character
        if blank := self.blank.match(self.text, self.at):
            self.at = blank.end()
        return self.text[self.at : self.at + 1]

    def skip_lines(self) -> str:
        while (character := self.peek()) == "\n":
            self.end_line()
        return character

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.at)
        if found:
            self.at += len(token)
        return found

    def expect(self, token: str) -> None:
        self.skip_lines()
        if not self.take(token):
            raise self.unexpected()

    def until(self, closer: str) -> str:
        end = self.text.find(closer, self.at)
        if end < 0:
            raise ShellSyntaxError(f"a closing {closer} is missing")
        inside, self.at = self.text[self.at : end], end + len(closer)
        return inside

    def unexpected(self) -> ShellSyntaxError:
        found = self.text[self.at : self.at + 12]
        return ShellSyntaxError(f"unexpected {found!r}" if found else "the command ends too soon")
