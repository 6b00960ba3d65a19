from .model import Config


def merge(own, project, remembered, trusted):
    from evidence_rules.errors import ConfigError

    raise ConfigError("configuration files cannot be read yet")
