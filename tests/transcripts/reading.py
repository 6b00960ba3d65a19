"""Short ways to load records and look at the events."""

import io

from evidence_rules.events import AssistantMessage, Omitted, ToolCall, ToolResult, UserMessage
from evidence_rules_adapters import load
from tests.transcripts.formats import lines


def read(records, **options):
    data = records if isinstance(records, str | bytes) else lines(records)
    return load(io.BytesIO(data.encode() if isinstance(data, str) else data), **options)


def only(kind, transcript):
    return [event for event in transcript if isinstance(event, kind)]


def actions(transcript):
    return [call.action for call in only(ToolCall, transcript)]


def results(transcript):
    return [(result.output, result.exit_status, result.state) for result in only(ToolResult, transcript)]


def said(transcript):
    return [(message.text, message.final) for message in only(AssistantMessage, transcript)]


def human(transcript):
    return [message.human for message in only(UserMessage, transcript)]


def gaps(transcript):
    return [gap.line for gap in only(Omitted, transcript)]
