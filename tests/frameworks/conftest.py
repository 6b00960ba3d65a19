"""Keeps these tests offline, and out of a plain run."""

import re

import pytest

NO_TELEMETRY = {
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}

pytest.register_assert_rewrite("tests.frameworks.scenarios")


def pytest_ignore_collect(config):
    """Merely importing the frameworks takes seconds, so these tests are collected only with `-m frameworks`."""
    return None if re.search(r"(?<!not )\bframeworks\b", config.option.markexpr) else True


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name, value in NO_TELEMETRY.items():
        monkeypatch.setenv(name, value)
