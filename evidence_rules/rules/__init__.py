"""The rule API: what a rule is, what it is asked about, and what it answers."""
