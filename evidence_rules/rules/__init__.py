"""The rule API, and the six built-in rules written with it."""
