import httpx
import pytest

from evidence_rules import advice
from evidence_rules.errors import EvidenceRulesError
from evidence_rules_adapters.advisors import AdvisorSettings, build_advisor
from evidence_rules_adapters.advisors.building import PRESETS

KEYS = {route.key_variable: f"key-of-{name}" for name, route in PRESETS.items() if route.key_variable}
QUESTION = {"q": advice.YesNo("Well?")}


def exchange(settings, environ=KEYS, model="jev-latest", **flags):
    """The request that is sent, and the source that its reply is put down to."""
    sent = []
    chat = {"finish_reason": "stop", "message": {"content": '{"q": "yes"}'}}
    body = {"model": model, "answers": {"q": {"type": "noul", "noul": 1}}, "choices": [chat]}
    transport = httpx.MockTransport(lambda request: sent.append(request) or httpx.Response(200, json=body))
    reply = build_advisor(settings, flags=flags, environ=environ, transport=transport).ask({}, QUESTION)
    return sent[0], reply.answers["q"].source


@pytest.mark.parametrize(
    ("name", "url", "model"),
    [
        ("jev", "https://api.typesafe.ai/v1/systemone", "jev-1.14.0"),
        ("codiv", "https://api.codiv.ai/v1/systemone", "openjev-0.1"),
        ("zen", "https://opencode.ai/zen/v1/systemone", "jev-1.13"),
        ("openrouter", "https://openrouter.ai/api/v1/systemone", "typesafe/jev-1.13"),
        ("vercel", "https://ai-gateway.vercel.sh/typesafe/v1/systemone", "typesafe-ai/jev"),
        ("openai:a:b", "https://api.openai.com/v1/chat/completions", "a:b"),
        ("llama.cpp", "http://127.0.0.1:8080/v1/chat/completions", "default"),
    ],
)
def test_each_preset_has_its_own_address_key_and_model(name, url, model):
    request, source = exchange(name)
    assert source.route == name.partition(":")[0]
    assert (str(request.url), request.headers["authorization"]) == (url, f"Bearer key-of-{source.route}")
    assert f'"model": "{model}"' in request.content.decode()


@pytest.mark.parametrize(
    ("name", "environ"), [("codiv:jev-latest", {}), ("jev", {"TYPESAFE_BASE_URL": "https://API.codiv.ai:443/"})]
)
def test_openjev_is_never_reported_as_jev(name, environ):
    assert exchange(name, KEYS | environ)[1] == advice.Source("codiv", "openjev")
    assert exchange(name, KEYS | environ, model="openjev-0.1")[1] == advice.Source("codiv", "openjev-0.1")


def test_a_key_follows_a_url_elsewhere_only_when_it_is_named():
    request, source = exchange(AdvisorSettings("jev", url="https://other.example"))
    assert "authorization" not in request.headers
    assert source.route == "other.example"
    request, _ = exchange(AdvisorSettings("jev", url="https://other.example", key_variable="MINE"), {"MINE": " k\n"})
    assert request.headers["authorization"] == "Bearer k"
    request, _ = exchange(AdvisorSettings("zen", url="https://opencode.ai/inference"))
    assert request.headers["authorization"] == "Bearer key-of-zen"


def test_ones_own_chat_server_needs_no_key():
    request, source = exchange("openai:m", {"OPENAI_BASE_URL": "http://localhost:1234/v1"})
    assert (source.route, request.headers.get("authorization")) == ("localhost:1234", None)


def test_flags_beat_the_environment_which_beats_settings_and_no_key_is_inherited():
    settings = AdvisorSettings("jev", url="https://other.example", key_variable="TYPESAFE_API_KEY")
    environ = KEYS | {"EVIDENCE_RULES_ADVISOR": "zen"}
    assert exchange(settings, environ)[0].headers["authorization"] == "Bearer key-of-zen"
    assert exchange(settings, environ, name="codiv")[0].headers["authorization"] == "Bearer key-of-codiv"


def test_a_cascade_shares_one_budget_and_nothing_else():
    settings = AdvisorSettings("jev,ollama:m", key_variable="K", max_cost=1, then=(AdvisorSettings("llama.cpp"),))
    first, second, third = build_advisor(settings, environ={"K": "k"}).advisors
    assert [each.route.name for each in (first, second, third)] == ["jev", "ollama", "llama.cpp"]
    assert [each.key for each in (first, second, third)] == ["k", "", ""]
    assert first.budget is second.budget is third.budget


@pytest.mark.parametrize(("flags", "timeouts"), [({}, [90, 90, 90, 5, 5]), ({"timeout": 2}, [2] * 5)])
def test_a_timeout_reaches_every_member_that_has_none_and_a_flag_reaches_all(flags, timeouts):
    plain = AdvisorSettings("llama.cpp")
    hasty = AdvisorSettings("llama.cpp", timeout=5, then=(plain,))
    cascade = build_advisor(AdvisorSettings("jev,zen", timeout=90, then=(plain, hasty)), flags=flags, environ={})
    assert [each.timeout for each in cascade.advisors] == timeouts


@pytest.mark.parametrize(
    ("settings", "environ", "words"),
    [
        ({}, {}, "no advisor is turned on"),
        ({"name": "jevv"}, {}, "Did you mean jev"),
        ({"name": "jev"}, {"TYPESAFE_API_KEY": " "}, "TYPESAFE_API_KEY is not set"),
        ({"name": "jev"}, {"TYPESAFE_API_KEY": "a\nb"}, "printable ASCII"),
        ({"name": "jev", "url": "localhost:80"}, {}, "http or https URL"),
        ({"name": "jev", "url": "https://me:pw@other.example"}, {}, "no credentials"),
        ({"name": "jev", "timeout": 0}, {}, "timeout must be above 0"),
        ({"name": "jev", "max_cost": float("nan")}, {}, "max-cost must be zero or more"),
        ({"name": "anthropic"}, KEYS, "needs a model"),
        ({"name": "openai:m", "max_cost": 1}, KEYS, "cap needs the price"),
        ({"name": "replay"}, {}, "needs a file"),
        ({"name": "fake:nowhere.json"}, {}, "nowhere.json: cannot be read"),
    ],
)
def test_bad_settings_get_one_clear_line(settings, environ, words):
    with pytest.raises(EvidenceRulesError, match=words):
        exchange(AdvisorSettings(**settings), environ)


def test_another_package_can_register_an_advisor(tmp_path, monkeypatch):
    (tmp_path / "acme_advisor.py").write_text(
        "from evidence_rules_adapters.advisors import ScriptedAdvisor\n"
        "def build(settings): return ScriptedAdvisor({'*': settings.model})\n"
    )
    (info := tmp_path / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[evidence_rules.advisors]\nacme = acme_advisor:build\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert build_advisor("acme:no").ask({}, QUESTION).answers["q"].label == "no"
