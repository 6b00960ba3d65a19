"""The `[advisor]` table. It comes from the user's own configuration, never a project's: it says where text is sent."""

from collections.abc import Mapping
from math import inf
from typing import Any

from attrs import evolve, frozen

from evidence_rules.errors import ConfigError

_DEFAULT_TIMEOUT = 30.0


@frozen
class AdvisorSettings:
    """Which advisor to ask, and within what limits. With no `name`, none is asked."""

    # These belong to the one advisor that is named.
    name: str | None = None  # NAME or NAME:MODEL; several with commas make a cascade
    model: str | None = None  # for `fake` and `replay`, their file
    url: str | None = None
    key_variable: str | None = None
    input_price: float | None = None  # US dollars a million tokens
    output_price: float | None = None
    context_tokens: int | None = None
    then: "tuple[AdvisorSettings, ...]" = ()

    # These hold whichever advisors are named.
    timeout: float = _DEFAULT_TIMEOUT
    max_cost: float | None = None
    min_probability: float = 0.8
    record: str | None = None

    def __attrs_post_init__(self) -> None:
        amounts = {"input-price": self.input_price, "output-price": self.output_price, "max-cost": self.max_cost}
        for key, amount in amounts.items():
            if amount is not None and not 0 <= amount < inf:
                raise ConfigError(f"the advisor's {key} must be zero or more, not {amount}")
        if not 0 < self.timeout <= 86_400:
            raise ConfigError(f"the advisor's timeout must be above 0 and at most 86400 seconds, not {self.timeout}")
        if not 0 <= self.min_probability <= 1:
            raise ConfigError(f"the advisor's min-probability must be from 0 to 1, not {self.min_probability}")

    def overridden(self, changes: Mapping[str, Any]) -> "AdvisorSettings":
        """Return these settings with the `changes` that are not None. A new name drops the address, key and price."""
        given = {key: value for key, value in changes.items() if value is not None}
        if self.name is None or given.get("name", self.name) == self.name:
            if "timeout" in given:
                given.setdefault("then", tuple(later.overridden({"timeout": given["timeout"]}) for later in self.then))
            return evolve(self, **given)
        general = AdvisorSettings(
            timeout=self.timeout, max_cost=self.max_cost, min_probability=self.min_probability, record=self.record
        )
        return evolve(general, **given)

    def members(self) -> "list[AdvisorSettings]":
        """Return the settings of each single advisor, in the order of asking."""
        members = []
        for position, entry in enumerate((self.name or "").split(",")):
            name, _, model = entry.strip().partition(":")
            own = self if position == 0 else AdvisorSettings(timeout=self.timeout)
            members.append(evolve(own, name=name, model=model or own.model, then=()))
        for later in self.then:
            has_own_timeout = later.timeout != _DEFAULT_TIMEOUT
            members += (later if has_own_timeout else evolve(later, timeout=self.timeout)).members()
        return members
