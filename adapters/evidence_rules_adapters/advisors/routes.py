"""The known services, and how settings and the environment pick an address and a key for one."""

import re
from collections.abc import Mapping

import httpx
from attrs import evolve, frozen

from evidence_rules.advice import AdvisorConfigError

from .budget import Price
from .chat import AnthropicMessages, LocalChat, OpenAIChat
from .settings import AdvisorSettings
from .system_one import SystemOne
from .wire import Wire


@frozen
class Route:
    """A service. `name` is what results report, so it is a preset's name only at that preset's own address."""

    name: str
    wire: Wire
    url: str
    model: str | None = None
    key_variable: str | None = None
    needs_key: bool = True
    url_variable: str | None = None
    price: Price | None = None
    context_tokens: int = 32_000
    max_questions: int | None = 64
    stands_in: str | None = None  # what really answers there when one of Jev's names is asked for

    def reported_model(self, claimed: object) -> str:
        if not isinstance(claimed, str) or not claimed:
            return "unknown"  # the name that was asked for proves nothing
        return self.stands_in if self.stands_in and re.search(r"(?i)\bjev\b", claimed) else claimed


_JEV_PRICE = Price(input=0.042)
_FREE = Price(input=0)

# fmt: off
PRESETS = {route.name: route for route in (
    Route("jev", SystemOne(), "https://api.typesafe.ai", "jev-1.14.0", "TYPESAFE_API_KEY",
          url_variable="TYPESAFE_BASE_URL", price=_JEV_PRICE, max_questions=None),
    Route("codiv", SystemOne(), "https://api.codiv.ai", "openjev-0.1", "CODIV_API_KEY", stands_in="openjev"),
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


def resolve(preset: Route, settings: AdvisorSettings, environ: Mapping[str, str]) -> Route:
    """The preset as the user has adjusted it.

    A preset's key goes to its own address, or to the one in its own variable. A `url` elsewhere gets no key but the
    one that `key_variable` names.
    """
    home = environ.get(preset.url_variable or "", "").strip() or preset.url
    url = (settings.url or home).rstrip("/")
    hosted = (route for route in PRESETS.values() if route.needs_key)  # anything may listen on a local port
    owner = next((route for route in (preset, *hosted) if _origin(route.url) == _origin(url)), None)
    at_home = _origin(url) == _origin(home)
    own_chat_server = owner is None and isinstance(preset.wire, OpenAIChat)  # these often have no key
    price = owner.price if owner else preset.price
    if settings.input_price is not None or settings.output_price is not None:
        price = Price(settings.input_price or 0, settings.output_price or 0)
    return evolve(
        preset,
        name=owner.name if owner else httpx.URL(url).netloc.decode(),
        url=url,
        model=settings.model or (owner if owner and type(owner.wire) is type(preset.wire) else preset).model,
        key_variable=settings.key_variable or (preset.key_variable if at_home else None),
        needs_key=bool(settings.key_variable) or (preset.needs_key and at_home and not own_chat_server),
        price=price,
        context_tokens=settings.context_tokens or preset.context_tokens,
        stands_in=owner.stands_in if owner else preset.stands_in,
    )


def _origin(url: str) -> tuple[str, str, int | None]:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo or parsed.query:
        # The address is not repeated, as it may hold a key.
        raise AdvisorConfigError("an advisor's address must be an http or https URL with no credentials or query")
    return parsed.scheme, parsed.host, parsed.port
