"""Recognisers: from calls and their results to writes, checks and hidden work."""
