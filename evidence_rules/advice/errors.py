"""The ways in which asking an advisor fails.

AdvisorError
├── AdvisorConfigError     the key, address or model is missing or was turned down
├── AdvisorTransportError  no whole reply came, even after retries
├── RefusalError           the model declined to answer
├── MalformedReplyError    a reply came, but not of the shape that was asked for
├── MissingAnswerError     a reply left a question out
├── TooLargeError          the request must be split
└── SpendingCapError       the request could pass the cap, so it was not sent
"""

from typing import TYPE_CHECKING, ClassVar

from evidence_rules.errors import EvidenceRulesError

if TYPE_CHECKING:
    from evidence_rules.advice.usage import Usage


class AdvisorError(EvidenceRulesError):
    """An advisor gave no usable reply. `usage` is what the attempt took nonetheless."""

    kind: ClassVar[str] = "advisor failed"
    usage: "tuple[Usage, ...]" = ()

    @property
    def summary(self) -> str:
        """The kind of failure and its cause, in one line."""
        return f"{self.kind}: {self}"


class AdvisorConfigError(AdvisorError):
    kind = "configuration error"


class AdvisorTransportError(AdvisorError):
    kind = "transport error"


class RefusalError(AdvisorError):
    kind = "refusal"


class MalformedReplyError(AdvisorError):
    kind = "malformed reply"


class MissingAnswerError(AdvisorError):
    kind = "missing answer"


class TooLargeError(AdvisorError):
    kind = "request too large"


class SpendingCapError(AdvisorError):
    kind = "spending cap"
