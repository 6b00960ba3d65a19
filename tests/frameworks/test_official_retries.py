"""Our advisors try as often as the vendors' own clients do."""

import anthropic
import openai
import pytest

from evidence_rules.advice import AdvisorError, YesNo
from evidence_rules_adapters.advisors import AdvisorSettings, build_advisor
from tests.advice.conftest import server  # noqa: F401

pytestmark = pytest.mark.frameworks
MESSAGES = [{"role": "user", "content": "Well?"}]


def ask_official_client(vendor, url):
    if vendor == "openai":
        openai.OpenAI(base_url=url, api_key="x").chat.completions.create(model="m", messages=MESSAGES)
    else:
        anthropic.Anthropic(base_url=url, api_key="x").messages.create(model="m", max_tokens=1, messages=MESSAGES)


@pytest.mark.parametrize("vendor", ["openai", "anthropic"])
@pytest.mark.parametrize("status", [400, 401, 408, 409, 429, 529])
@pytest.mark.parametrize("advice", [{}, *({"x-should-retry": word} for word in ("true", "false", "True"))], ids=str)
def test_the_number_of_attempts_is_the_same(server, vendor, status, advice):  # noqa: F811
    url = f"http://{server.route}"
    server.faults = [(status, {"retry-after-ms": "1", **advice}, {})] * 10
    with pytest.raises((openai.APIStatusError, anthropic.APIStatusError)):
        ask_official_client(vendor, url)
    official = len(server.requests)
    with pytest.raises(AdvisorError, match=f"HTTP {status}"):
        build_advisor(AdvisorSettings(f"{vendor}:m", url=url), environ={}).ask({}, {"q": YesNo("Well?")})
    assert len(server.requests) - official == official
