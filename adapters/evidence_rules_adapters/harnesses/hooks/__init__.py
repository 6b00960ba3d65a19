"""Stop hooks for command-line clients: `stop` answers one, and `settings` installs it."""
