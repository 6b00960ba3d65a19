"""Replace a file so that no reader, and no crash, ever sees half of it."""

import os
from contextlib import suppress


def replace(path: str, data: bytes, *, like: os.stat_result | None = None, durable: bool = False) -> None:
    """The new file is its owner's alone, unless it is to be `like` the old one. `durable` survives a power cut."""
    import tempfile  # only a write pays for it

    folder, name = os.path.split(path)
    descriptor, draft = tempfile.mkstemp(suffix=".tmp", prefix=f"{name}.", dir=folder or ".")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(descriptor)
        if like:
            with suppress(AttributeError, PermissionError):  # only root can give a file away, and Windows has no chown
                os.chown(draft, like.st_uid, like.st_gid)
            os.chmod(draft, like.st_mode & 0o777)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.remove(draft)
        raise
