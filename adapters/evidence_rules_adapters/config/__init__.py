"""Configuration: the user's own, a project's, and how far a project's is trusted.

The hook loads it on every turn, so nothing that parses is imported until a file is found.
"""

from .folders import user_config_dir, user_state_dir
from .loading import load_config
from .model import Config, HookSettings, fingerprint

__all__ = ["Config", "HookSettings", "fingerprint", "load_config", "user_config_dir", "user_state_dir"]
