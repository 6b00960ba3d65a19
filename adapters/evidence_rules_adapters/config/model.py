"""The configuration in force."""

from typing import TYPE_CHECKING, NamedTuple

from evidence_rules import Gate

if TYPE_CHECKING:
    from ..advisors import AdvisorSettings
    from ..transcripts import Tool


# Neither of these is an attrs class: the two would cost the hook more than all the rest of finding no configuration.
class HookSettings(NamedTuple):
    """A turn is blocked at most `max_blocks` times. A hook that only `observe`s records and never blocks."""

    max_blocks: int = 2
    observe: bool = False


class Config:
    """What `load_config` found. `Config()` is the defaults.

    `notices` are lines to show the person, `files` the files that were read, and `disabled` the rules switched off.
    """

    __slots__ = ("_fingerprint", "_gate", "advisor", "disabled", "files", "hook", "notices", "tools")

    def __init__(
        self,
        gate: Gate | None = None,
        *,
        tools: "tuple[Tool, ...]" = (),
        advisor: "AdvisorSettings | None" = None,
        hook: HookSettings | None = None,
        notices: tuple[str, ...] = (),
        files: tuple[str, ...] = (),
        disabled: tuple[str, ...] = (),
    ) -> None:
        self._gate = gate
        self._fingerprint: tuple[object, str] = (None, "")
        self.tools = tools
        self.advisor = advisor
        self.hook = hook or HookSettings()
        self.notices = notices
        self.files = files
        self.disabled = disabled

    def gate(self) -> Gate:
        if self._gate is None:
            self._gate = Gate()
        return self._gate

    def fingerprint(self) -> str:
        """A hash of all that affects verdicts: the gate, and how tools are read."""
        if self._fingerprint[0] != self.tools:
            self._fingerprint = self.tools, fingerprint(self.gate(), self.tools)
        return self._fingerprint[1]


def fingerprint(gate: Gate, tools: "tuple[Tool, ...]" = ()) -> str:
    """A hash of a gate's rules, kinds, tools, inert paths and detector, and of this library's version.

    It is the same in every process and on every machine. Descriptions, examples and the places of files play no part.
    """
    from .hashing import digest, outline

    return digest(outline(gate, tools))
