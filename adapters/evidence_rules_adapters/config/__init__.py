"""Configuration: the user's own, a project's, and how far a project's is trusted.

Every hook loads `model`, `files` and `loading`. The rest reads TOML, and is imported only when a file has to be parsed.
"""

from .files import user_config_dir, user_state_dir
from .loading import load_config
from .model import Config, HookSettings, fingerprint

__all__ = ["Config", "HookSettings", "fingerprint", "load_config", "user_config_dir", "user_state_dir"]
