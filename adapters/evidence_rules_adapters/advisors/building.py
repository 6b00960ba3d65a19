"""The known services, and the advisor that the user's settings, environment and flags ask for."""

import os
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from importlib.metadata import entry_points
from math import inf
from typing import Any

import httpx
from attrs import evolve

from evidence_rules.advice import Advisor, AdvisorConfigError, Cascade
from evidence_rules.secrets import mask

from ..config.advisor import AdvisorSettings
from .apis import AnthropicMessages, LocalChat, OpenAIChat, SystemOne
from .offline import RecordingAdvisor, ReplayAdvisor, read_script
from .remote import Budget, Price, RemoteAdvisor, Route

ENTRY_POINTS = "evidence_rules.advisors"

_OFFLINE: Mapping[str, Callable[[str], Advisor]] = {"fake": read_script, "replay": ReplayAdvisor}

_JEV_PRICE = Price(input=0.042)
_FREE = Price(input=0)

# fmt: off
PRESETS = {route.name: route for route in (
    Route("jev", SystemOne(), "https://api.typesafe.ai", "jev-1.14.0", "TYPESAFE_API_KEY",
          url_variable="TYPESAFE_BASE_URL", price=_JEV_PRICE, max_questions=None),
    Route("codiv", SystemOne(), "https://api.codiv.ai", "openjev-0.1", "CODIV_API_KEY", jev_alias_of="openjev"),
    Route("zen", SystemOne(), "https://opencode.ai/zen", "jev-1.13", "OPENCODE_API_KEY", max_questions=None),
    Route("openrouter", SystemOne(), "https://openrouter.ai/api", "typesafe/jev-1.13", "OPENROUTER_API_KEY",
          max_questions=None),
    Route("vercel", SystemOne(), "https://ai-gateway.vercel.sh/typesafe", "typesafe-ai/jev", "AI_GATEWAY_API_KEY",
          max_questions=None),
    Route("openai", OpenAIChat(), "https://api.openai.com/v1", None, "OPENAI_API_KEY", url_variable="OPENAI_BASE_URL"),
    Route("anthropic", AnthropicMessages(), "https://api.anthropic.com", None, "ANTHROPIC_API_KEY",
          url_variable="ANTHROPIC_BASE_URL"),
    # Ollama cuts a prompt to its context, of 4,096 tokens by default, and does not say so.
    Route("ollama", LocalChat(), "http://127.0.0.1:11434/v1", needs_key=False, price=_FREE, context_tokens=3_000),
    Route("llama.cpp", LocalChat(), "http://127.0.0.1:8080/v1", "default", "LLAMA_API_KEY", needs_key=False,
          price=_FREE),
)}
# fmt: on


def build_advisor(
    settings: AdvisorSettings | str | None = None,
    *,
    flags: Mapping[str, Any] | None = None,
    environ: Mapping[str, str] = os.environ,
    transport: httpx.BaseTransport | None = None,
) -> Advisor:
    """Return the advisor for `settings`, or for a name such as `jev` or `ollama:qwen3`.

    `EVIDENCE_RULES_ADVISOR` overrides the name in settings, and `flags` override any of their fields.
    """
    if isinstance(settings, str):
        settings = AdvisorSettings(settings)
    else:
        settings = (settings or AdvisorSettings()).overridden({"name": environ.get("EVIDENCE_RULES_ADVISOR") or None})
    settings = settings.overridden(flags or {})
    if settings.name in (None, "none"):
        raise AdvisorConfigError("no advisor is turned on: name one, as in --advisor jev")
    budget = Budget(inf if settings.max_cost is None else settings.max_cost)
    advisors = [_single(member, environ, budget, transport) for member in settings.members()]
    advisor = advisors[0] if len(advisors) == 1 else Cascade(advisors, settings.min_probability)
    return RecordingAdvisor(advisor, os.path.expanduser(settings.record)) if settings.record else advisor


def _single(
    settings: AdvisorSettings, environ: Mapping[str, str], budget: Budget, transport: httpx.BaseTransport | None
) -> Advisor:
    name = settings.name or ""
    if name in PRESETS:
        route = _route(PRESETS[name], settings, environ)
        key = environ.get(route.key_variable or "", "").strip()
        return RemoteAdvisor(route, key, settings.timeout, budget, transport)
    if name in _OFFLINE:
        if not settings.model:
            raise AdvisorConfigError(f"advisor {name} needs a file, as in {name}:answers.json")
        return _OFFLINE[name](settings.model)
    return _installed(name, settings)


def _installed(name: str, settings: AdvisorSettings) -> Advisor:
    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        known = [*PRESETS, *_OFFLINE, *sorted(installed.names)]
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
        raise AdvisorConfigError(f"unknown advisor {name!r}; there are {', '.join(known)}.{hint}")
    try:
        advisor: Advisor = installed[name].load()(settings)
    except Exception as error:
        raise AdvisorConfigError(mask(f"advisor {name} could not be loaded: {error!r}")) from error
    return advisor


def _route(preset: Route, settings: AdvisorSettings, environ: Mapping[str, str]) -> Route:
    """Return the preset as the user has adjusted it.

    A preset's key goes to its own address, or to the one in its own variable. A `url` elsewhere gets no key but the
    one that `key_variable` names.
    """
    home = environ.get(preset.url_variable or "", "").strip() or preset.url
    route = _at_address(preset, (settings.url or home).rstrip("/"))
    if _origin(route.url) != _origin(home):
        route = evolve(route, key_variable=None, needs_key=False)
    if settings.key_variable:
        route = evolve(route, key_variable=settings.key_variable, needs_key=True)
    if settings.input_price is not None or settings.output_price is not None:
        route = evolve(route, price=Price(settings.input_price or 0, settings.output_price or 0))
    return evolve(
        route, model=settings.model or route.model, context_tokens=settings.context_tokens or route.context_tokens
    )


def _at_address(preset: Route, url: str) -> Route:
    """Return the preset at an address, with the name, price and model of the known service that is there, if any."""
    hosted = (route for route in PRESETS.values() if route.needs_key)  # anything may listen on a local port
    owner = next((route for route in (preset, *hosted) if _origin(route.url) == _origin(url)), None)
    if owner is None:
        needs_key = preset.needs_key and not isinstance(preset.api, OpenAIChat)  # one's own chat server often has none
        return evolve(preset, url=url, name=httpx.URL(url).netloc.decode(), needs_key=needs_key)
    model = owner.model if type(owner.api) is type(preset.api) else preset.model
    return evolve(preset, url=url, name=owner.name, model=model, price=owner.price, jev_alias_of=owner.jev_alias_of)


def _origin(url: str) -> tuple[str, str, int | None]:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo or parsed.query:
        # The address is not repeated, as it may hold a key.
        raise AdvisorConfigError("an advisor's address must be an http or https URL with no credentials or query")
    return parsed.scheme, parsed.host, parsed.port
