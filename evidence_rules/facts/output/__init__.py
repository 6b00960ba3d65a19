"""Reads what came of a command: whose output and status it is, what the summaries say, and so how a check ended."""
