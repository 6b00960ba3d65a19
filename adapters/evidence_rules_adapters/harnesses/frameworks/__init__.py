"""Agent frameworks. Each integration needs the extra that is named after it."""
