"""Builds the advisor that the user's settings, environment and flags ask for."""

import os
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from importlib.metadata import entry_points
from math import inf
from typing import Any

import httpx

from evidence_rules.advice import Advisor, AdvisorConfigError, Cascade, MalformedReplyError
from evidence_rules.secrets import mask

from .budget import Budget
from .files import read_text
from .recording import RecordingAdvisor, ReplayAdvisor
from .remote import RemoteAdvisor
from .routes import PRESETS, resolve
from .scripted import ScriptedAdvisor
from .settings import AdvisorSettings
from .wire import parse_object

ENTRY_POINTS = "evidence_rules.advisors"


def build_advisor(
    settings: AdvisorSettings | str | None = None,
    *,
    flags: Mapping[str, Any] | None = None,
    environ: Mapping[str, str] = os.environ,
    transport: httpx.BaseTransport | None = None,
) -> Advisor:
    """Build an advisor from `settings`, or from a name such as `jev` or `ollama:qwen3`.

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
        route = resolve(PRESETS[name], settings, environ)
        key = environ.get(route.key_variable or "", "").strip()
        return RemoteAdvisor(route, key, settings.timeout, budget, transport)
    if name in _OFFLINE:
        if not settings.model:
            raise AdvisorConfigError(f"advisor {name} needs a file, as in {name}:answers.json")
        return _OFFLINE[name](settings.model)
    return _installed(name, settings)


def _scripted(path: str) -> Advisor:
    try:
        return ScriptedAdvisor(parse_object(read_text(path), path))
    except MalformedReplyError:
        raise AdvisorConfigError(f"{path} is not a JSON object of answers") from None


_OFFLINE: Mapping[str, Callable[[str], Advisor]] = {"fake": _scripted, "replay": ReplayAdvisor}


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
