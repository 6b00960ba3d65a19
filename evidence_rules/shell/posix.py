"""The grammar of bash and its relatives. Words come out unquoted, with `$NAME` and `$(...)` left as written."""

import re

from evidence_rules.patterns import compiled
from evidence_rules.shell.syntax import (
    QUOTED_DOLLAR,
    Parser,
    Pipeline,
    Script,
    ShellLimitError,
    ShellSyntaxError,
    Stage,
)

_BARE = re.compile(r"""[^ \t\r\n'"\\$`;&|<>()]+""")
# Most words are bare and end in a space, so a run of them can be taken at once.
_BARE_WORDS = re.compile(r"""(?:[^\s'"\\$`;&|<>()#]++ ++)++""")
_QUOTED = re.compile(r'[^"\\$`]+')
_REDIRECT = re.compile(r"\d?(?:<<[<-]?|>[>|&]?|<[&>]?)(?!\()|&>>?")
_BRACKET_OR_QUOTE = r"""[(){}]|\\.|'[^'\n]*'|\$'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+["]"""
_DELIMITERS = frozenset(["", *" \t\r\n;&|<>()"])
_CLOSERS = frozenset(["then", "elif", "else", "fi", "do", "done", "esac", "}"])
_OPENERS = frozenset(["{", "if", "while", "until", "for", "select", "case", "function", "[["])
_ESCAPES = {"n": "\n", "t": "\t"}


class PosixParser(Parser):
    blank = re.compile(r"(?:[ \t\r]|\\\r?\n|#.*)++")

    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
        self.heredocs: list[tuple[Stage, str, bool]] = []

    def keyword(self) -> str:
        """Return the next word if it has no quotes or expansions, and leave it unread."""
        bare = _BARE.match(self.text, self.at)
        return bare[0] if bare and self.text[bare.end() : bare.end() + 1] in _DELIMITERS else ""

    def at_closer(self) -> bool:
        return self.text.startswith((")", ";;", ";&"), self.at) or self.keyword() in _CLOSERS

    def end_line(self) -> None:
        """Pass over a newline, and read the here-documents that the line announced."""
        self.at += 1
        for stage, delimiter, indented in self.heredocs:
            lines = []
            while self.at < len(self.text):
                end = self.text.find("\n", self.at)
                end = len(self.text) if end < 0 else end
                line, self.at = self.text[self.at : end], end + 1
                if (line.lstrip("\t") if indented else line).rstrip("\r") == delimiter:
                    break
                lines.append(line)
            stage.stdin = "\n".join(lines)
        self.heredocs.clear()

    def stage(self) -> Stage:
        stage = Stage()
        first, keyword = self.peek(), self.keyword()
        if timed := keyword == "time":
            first, keyword = self.skip_time()
        if is_compound := first == "(" or keyword in _OPENERS:
            self.compound(stage, keyword)
        elif keyword in _CLOSERS:
            raise self.unexpected()
        while character := self.peek():
            if character in "<>&0123456789" and (operator := _REDIRECT.match(self.text, self.at)):
                self.redirect(stage, operator[0])
            elif character in "\n;&|)" or is_compound:
                break
            elif character == "(":
                return self.function(stage)
            elif run := _BARE_WORDS.match(self.text, self.at):
                stage.words += run[0].split()
                self.at = run.end()
            else:
                stage.words.append(self.word(stage))
        if stage.is_empty and not timed:
            raise self.unexpected()
        return stage

    def skip_time(self) -> tuple[str, str]:
        """Pass over `time -p`, and return the next character and keyword."""
        while self.keyword() in ("time", "-p"):
            self.take(self.keyword())
            self.peek()
        return self.peek(), self.keyword()

    def redirect(self, stage: Stage, operator: str) -> None:
        self.at += len(operator)
        self.peek()
        target = self.word(stage)
        stage.redirects.append((operator, target))
        if operator.endswith("<<<"):
            stage.stdin = target.replace(QUOTED_DOLLAR, "$")
        elif "<<" in operator:
            self.heredocs.append((stage, target.replace(QUOTED_DOLLAR, "$"), operator.endswith("-")))

    def word(self, stage: Stage) -> str:
        text, start, parts = self.text, self.at, []
        while True:
            if bare := _BARE.match(text, self.at):
                parts.append(bare[0])
                self.at = bare.end()
            character = text[self.at : self.at + 1]
            if character in " \n;|":
                break
            if self.take("'"):
                parts.append(_quote_dollars(self.until("'")))
            elif self.take('"'):
                parts.append(self.double_quoted(stage))
            elif character == "\\":
                escaped = "\r\n" if text.startswith("\r\n", self.at + 1) else text[self.at + 1 : self.at + 2]
                parts.append(_quote_dollars(escaped.strip("\r\n")))
                self.at += 1 + len(escaped)
            elif self.take("$'"):
                inside = _quote_dollars(self.escaped_until("'"))
                parts.append(compiled(r"\\(.)").sub(lambda m: _ESCAPES.get(m[1], m[1]), inside))
            elif character in ("$", "`") or text.startswith(("<(", ">("), self.at):
                parts.append(self.expansion(stage))
            elif character == "(" and self.at > start and text[self.at - 1] in "=@!+*?":
                parts.append(self.balanced("(", ")"))  # an array, or an extended glob
            else:
                break
        if self.at == start:
            raise self.unexpected()
        return "".join(parts)

    def double_quoted(self, stage: Stage) -> str:
        parts = []
        while not self.take('"'):
            if plain := _QUOTED.match(self.text, self.at):
                parts.append(plain[0])
                self.at = plain.end()
            elif self.at >= len(self.text):
                raise ShellSyntaxError('a closing " is missing')
            elif self.take("\\"):
                escaped = self.text[self.at : self.at + 1]
                parts.append(_quote_dollars(escaped.strip("\n")) if escaped in '"\\$`\n' else "\\" + escaped)
                self.at += 1
            else:
                parts.append(self.expansion(stage))
        return "".join(parts)

    def expansion(self, stage: Stage) -> str:
        start = self.at
        if self.take("`"):
            inside = self.escaped_until("`")
            try:
                _substitute(stage, PosixParser(inside, self.depth).parse())
            except ShellLimitError:
                raise
            except ShellSyntaxError:
                return ""  # bash finds this only when it gets there, and goes on without it
        elif self.text.startswith("$((", start) and self.arithmetic(start + 1):
            pass
        elif self.text.startswith("${", start):
            self.at += 1
            return "$" + self.balanced("{", "}")
        elif self.text.startswith("(", start + 1):
            self.at += 2
            announced, self.heredocs = self.heredocs, []  # those of the line outside begin after that line
            _substitute(stage, self.script())
            self.expect(")")
            announced += self.heredocs
            self.heredocs = announced
        else:
            self.at += 1
        return self.text[start] + _quote_dollars(self.text[start + 1 : self.at])

    def arithmetic(self, start: int) -> bool:
        """Pass over `((...))` and return True, unless it turns out to be one subshell inside another."""
        before, self.at = self.at, start + 1
        self.balanced("(", ")")
        if not (found := self.take(")")):
            self.at = before
        return found

    def escaped_until(self, closer: str) -> str:
        inside = compiled(rf"(?s)((?:[^{closer}\\]|\\.)*+){closer}").match(self.text, self.at)
        if not inside:
            raise ShellSyntaxError(f"a closing {closer} is missing")
        self.at = inside.end()
        return inside[1]

    def balanced(self, opener: str, closer: str) -> str:
        start, depth = self.at, 0
        for token in compiled(_BRACKET_OR_QUOTE).finditer(self.text, start):
            depth += (token[0] == opener) - (token[0] == closer)
            if depth == 0:
                self.at = token.end()
                return self.text[start : self.at]
        raise ShellSyntaxError(f"a closing {closer} is missing")

    def compound(self, stage: Stage, keyword: str) -> None:
        self.take(keyword)
        stage.kind = "branch"
        if keyword == "{":
            stage.kind, stage.body = "group", self.block("}")
        elif keyword == "if":
            stage.body = self.conditional()
        elif keyword in ("while", "until"):
            stage.body = self.block("do") + self.block("done")
        elif keyword in ("for", "select"):
            self.loop(stage)
        elif keyword == "case":
            self.case(stage)
        elif keyword == "function":
            self.peek()
            stage.body = self.function(Stage(words=[self.word(stage)])).body
        elif keyword == "[[":
            stage.kind, stage.words = "simple", ["test", self.condition(stage)]
        elif self.text.startswith("((", self.at) and self.arithmetic(self.at):
            stage.kind, stage.words = "simple", ["test"]
        else:
            self.take("(")
            stage.kind, stage.body = "subshell", self.block(")")

    def condition(self, stage: Stage) -> str:
        """Return the inside of `[[ ... ]]`, where operators are only words."""
        start = self.at
        while (character := self.skip_lines()) and self.keyword() != "]]":
            if character in "&|<>()" and not self.text.startswith(("<(", ">("), self.at):
                self.at += 1
            else:
                self.word(stage)
        self.expect("]]")
        return self.text[start : self.at - 2].strip()

    def expect(self, token: str) -> None:
        if token.isalpha() and self.skip_lines() and self.keyword() != token:
            raise self.unexpected()
        super().expect(token)

    def block(self, closer: str = "") -> Script:
        body = self.script()
        if not body:
            raise self.unexpected()
        self.expect(closer)
        return body

    def conditional(self) -> Script:
        body: Script = []
        while not body or self.take("elif"):
            body += self.block("then")
            consequence = self.block()
            consequence[0].joiner = "&&"
            body += consequence
        if self.take("else"):
            body += self.block()
        self.expect("fi")
        return body

    def loop(self, stage: Stage) -> None:
        if self.peek() == "(":
            self.balanced("(", ")")
        else:
            stage.kind, stage.words = "for", [self.word(stage)]
            if self.skip_lines() and self.take("in"):
                while self.peek() not in ("", "\n", ";"):
                    stage.words.append(self.word(stage))
        self.peek()
        self.take(";")
        self.expect("do")
        stage.body = self.block("done")

    def case(self, stage: Stage) -> None:
        self.peek()
        self.word(stage)
        self.expect("in")
        while self.skip_lines() and self.keyword() != "esac":
            self.take("(")
            while self.peek() != ")":
                if not self.take("|"):
                    self.word(stage)
            self.take(")")
            stage.body += self.script()
            if not (self.take(";;&") or self.take(";;") or self.take(";&")):
                break
        self.expect("esac")

    def function(self, head: Stage) -> Stage:
        """Return a definition as a body that may run, since its calls are not followed."""
        if len(head.words) != 1:
            raise self.unexpected()
        if self.peek() == "(":
            self.take("(")
            self.expect(")")
        if self.skip_lines() != "(" and self.keyword() not in _OPENERS - {"function"}:
            raise self.unexpected()
        return Stage("branch", body=[Pipeline([self.stage()])])


def _quote_dollars(text: str) -> str:
    return text.replace("$", QUOTED_DOLLAR)


def _substitute(stage: Stage, body: Script) -> None:
    stage.substitutions.append(Pipeline([Stage("subshell", body=body)]))
