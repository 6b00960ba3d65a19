"""The common forms of PowerShell, read into the same tree as a POSIX command line."""

import re

from evidence_rules.shell.syntax import QUOTED_DOLLAR, Parser, Pipeline, Script, Stage

_BARE = re.compile(r"""(?:[^\s'"`;&|>(){}@]|@(?!['"]\r?\n))++""")
_QUOTED = re.compile(r'((?:[^"`]|`.|"")*+)"', re.DOTALL)
_REDIRECT = re.compile(r"[1-6*]?>[>&]?")
_SUCCEEDED = re.compile(r"(?i)\(\s*(\$\?|\$LASTEXITCODE -eq 0)\s*\)")
_FAILED = re.compile(r"(?i)\(\s*((-not |!)\s*\$\?|\$LASTEXITCODE( -ne 0)?)\s*\)")
_WRITES_FILE = re.compile(r"""(?i)\[(?:System\.)?IO\.File\]::(?:Write|Append)All\w+\(\s*['"]?([^,'"]+)""")
_KEYWORDS = frozenset(["if", "elseif", "else", "foreach", "for", "while", "do", "try", "catch", "finally", "function"])
_BRACKETS = {"(": ")", "{": "}"}


class PowerShellParser(Parser):
    blank = re.compile(r"(?:[ \t\r]|`\r?\n|#.*)++")

    def at_closer(self) -> bool:
        return self.text.startswith((")", "}"), self.at)

    def pipeline(self, joiner: str) -> Pipeline:
        """Return the next pipeline. A test of the last status is how PowerShell 5 spells `&&` and `||`."""
        pipeline = super().pipeline(joiner)
        stage = pipeline.stages[0]
        if stage.kind == "branch" and len(stage.words) == 3 and stage.words[0].lower() == "if":
            for test, meaning in ((_SUCCEEDED, "&&"), (_FAILED, "||")):
                if test.fullmatch(stage.words[1]):
                    pipeline.joiner, stage.kind, stage.body = meaning, "group", stage.body[1:]
        return pipeline

    def stage(self) -> Stage:
        stage = Stage()
        self.peek()
        called = self.take("&")
        literal = self.text.startswith(("'", '"', "@'", '@"'), self.at)
        while (character := self.peek()) and character not in "\n;&|)}":
            if operator := _REDIRECT.match(self.text, self.at):
                self.at = operator.end()
                self.peek()
                stage.redirects.append((operator[0].replace("*", "&"), self.word(stage).replace("$null", "/dev/null")))
            else:
                stage.words.append(self.word(stage))
        if not stage.words:
            raise self.unexpected()
        if stage.words[0].lower() in _KEYWORDS:
            stage.kind, stage.body, stage.substitutions = "branch", stage.substitutions, []
        elif stage.words[0].startswith("$") and stage.words[1:2] == ["="]:
            self.assignment(stage)
        elif not called:
            stage.words = ["echo", *stage.words] if literal else _as_command(stage.words)
        return stage

    def assignment(self, stage: Stage) -> None:
        name, _, *value = stage.words
        if len(value) > 1:
            stage.substitutions.append(Pipeline([Stage(words=_as_command(value))]))
        stage.words = [f"{name[1:].replace(':', '_')}={value[0] if len(value) == 1 else '$(...)'}"]

    def word(self, stage: Stage) -> str:
        start, parts = self.at, []
        while True:
            if bare := _BARE.match(self.text, self.at):
                parts.append(bare[0])
                self.at = bare.end()
            character = self.text[self.at : self.at + 1]
            if character == "@":
                self.at += 2
                parts.append(self.until(f"\n{self.text[self.at - 1]}@").strip("\r\n"))
            elif self.take("'"):
                parts.append(self.until("'").replace("$", QUOTED_DOLLAR))
            elif character == '"' and (quoted := _QUOTED.match(self.text, self.at + 1)):
                parts.append(quoted[1].replace("`n", "\n").replace("`$", QUOTED_DOLLAR).replace("`", ""))
                self.at = quoted.end()
            elif self.take("`"):
                parts.append(self.text[self.at : self.at + 1])
                self.at += 1
            elif character in _BRACKETS:
                parts.append(self.bracketed(stage.substitutions, character))
            elif self.at == start:
                raise self.unexpected()
            else:
                return "".join(parts)

    def bracketed(self, inner: Script, opener: str) -> str:
        start = self.at
        self.at += 1
        inner += self.script()
        self.expect(_BRACKETS[opener])
        return self.text[start : self.at]


def _as_command(words: list[str]) -> list[str]:
    """Return an expression as the command that it amounts to: it prints its value, or writes a file."""
    if written := _WRITES_FILE.match(words[0]):
        return ["set-content", written[1]]
    return ["echo", *words] if words[0][:1] in "$([@{-0123456789" else words
