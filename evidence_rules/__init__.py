"""No "done" without a passing check."""
