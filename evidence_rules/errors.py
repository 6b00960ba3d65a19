"""The errors that this library raises on purpose. Each message is one line that a person can act on."""


class EvidenceRulesError(Exception):
    """The base of every error of ours."""


class TranscriptError(EvidenceRulesError):
    """A transcript is missing, empty, too large or in no known format."""


class ConfigError(EvidenceRulesError):
    """A rule, a rule set or a configuration file is wrong."""
