"""Decisions as JSON, terminal text and HTML."""
