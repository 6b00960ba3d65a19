"""Prices, and the cap on what a run may spend."""

from threading import Lock

from attrs import define, field, frozen

from evidence_rules.advice import SpendingCapError


@frozen
class Price:
    """US dollars a million tokens."""

    input: float
    output: float = 0.0

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@define
class Budget:
    """A cap in US dollars, shared by every advisor and thread that is given it."""

    cap: float
    spent: float = 0.0
    _lock: Lock = field(factory=Lock, init=False, repr=False, eq=False)

    def reserve(self, amount: float) -> None:
        """Count the most that a request can cost as spent, before it is sent."""
        with self._lock:
            if self.spent + amount > self.cap:
                raise SpendingCapError(
                    f"not sent: the request could cost ${amount:.6f}, and ${self.spent:.6f} of ${self.cap:g} is spent"
                )
            self.spent += amount

    def settle(self, reserved: float, cost: float) -> None:
        """Replace a reservation with what the request really cost."""
        with self._lock:
            self.spent += cost - reserved
