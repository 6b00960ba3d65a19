"""Whether a record that no adapter knows is bookkeeping, or could be work."""

_CALL_TYPES = ("call", "calloutput", "tooluse", "toolresult", "execution", "filechange", "action", "actionevent")
_CALL_KEYS = frozenset(
    """command commands cmd arguments args input toolinput toolcall toolcalls functioncall toolname filepath patch diff
    changes edits""".split()  # noqa: SIM905
)


def could_hide_work(kind: str, record: object) -> bool:
    """True if the record is a message, its type is named like a call, or anything inside it is shaped like one."""
    for message in (record, record.get("message")) if isinstance(record, dict) else ():
        if isinstance(message, dict) and message.get("role") not in (None, "system") and message.get("content"):
            return True
    pending = [{"type": kind.rpartition("/")[2]}, record]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            for key, item in value.items():
                if key == "type" and isinstance(item, str) and _folded(item).endswith(_CALL_TYPES):
                    return True
                if item and isinstance(item, str | list | dict) and _folded(str(key)) in _CALL_KEYS:
                    return True
                pending.append(item)
    return False


def _folded(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
