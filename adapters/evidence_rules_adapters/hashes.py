"""The hash of everything that the hook hashes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlib import blake2b
else:
    from _blake2 import blake2b  # hashlib's own, without the milliseconds that it spends on loading OpenSSL


def hasher(data: bytes = b"") -> "blake2b":
    """BLAKE2b of 256 bits, which `b2sum -l 256` also gives."""
    return blake2b(data, digest_size=32)
