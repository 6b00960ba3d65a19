"""An append-only log of what the gates decided, and on what."""

from .log import Receipt, ReceiptLog
from .records import decision_receipt, digest, file_digest, question_receipt

__all__ = ["Receipt", "ReceiptLog", "decision_receipt", "digest", "file_digest", "question_receipt"]
