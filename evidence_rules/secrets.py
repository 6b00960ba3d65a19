"""Masks secrets in free text and command lines, before they reach feedback, a log, a report or a model."""

import re

from evidence_rules.patterns import words

MASK = "REDACTED"  # a plain word, so that a masked command means nothing new to a shell

# A reference such as $TOKEN gives nothing away, and a suggested command needs it.
_NO_REFERENCE = r"""(?!(?:\\?")?\$(?:[{(]|(?-i:[A-Z_][A-Z\d_]*+)(?!\w)))"""
_QUOTED = r"""(?P<open>\\?["'])(?P<quoted>(?:(?!(?P=open))(?:\\.|.))+)"""
_VALUE = rf"""{_NO_REFERENCE}(?:{_QUOTED}|(?P<bare>(?:\\ |[^\s"'`;&|<>])+))"""

_NAME_HINTS = words("passw passp _pass sshpass _pwd secret token key credential _auth _pat &sig ?sig")
_NAME = (
    r"(?i:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|account|private|secret)[_-]?key"
    r"|(?-i:_(?:KEY|PASS|PWD|AUTH|PAT)|SSHPASS|_auth)|[?&](?:key|sig|signature))(?i:_(?:base|\d{1,3}))?"
)

# Each shape is (hints, pattern). A pattern is compiled only once a text holds one of its hints, in lower case, and the
# last group that it matches is the secret.
_SHAPES: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        ("private key",),
        r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*+"
        r"(?:((?:(?!\s?-----).)+)(?=\s?-----END )|((?:(?:\s|\\n){0,2}[\w+/=]{16,}+)+))",  # whole, or cut short
    ),
    (("://",), r"""://[^\s/:@"']*:(?!\$[{A-Z])([^\s/"']+)@"""),
    (("://",), r"(?i)https?://([\w-]{16,})@"),
    (("hooks",), r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]+)"),
    (
        ("authorization",),
        r"""(?i)authorization\\?["']?[ \t]?[:=][ \t]*\\?["']?(?:(?:bearer|basic|token|digest|apikey)[ \t]+)?+"""
        r"""(?!\$)([^\s"'`\\]{6,})""",
    ),
    (("bearer ",), r"(?i)\bbearer ((?=[a-z._~+/-]{0,40}\d)[\w.~+/=-]{12,})"),
    (("cookie:",), r"""(?i)\bcookie: ?([\w.-]{1,64}=[^\n"']+)"""),
    (_NAME_HINTS, rf"""{_NAME}(?:=| = (?=\\?["']|\S{{0,40}}\d|\S++$))(?!=){_VALUE}"""),
    # After a colon, prose goes on ("the token: it expires"), so only what looks like a value is taken.
    (_NAME_HINTS, rf"""(?m){_NAME}\\?["']?:(?: +(?=\S{{0,40}}\d|[\w-]++(?:["']|\r?$))| *(?=\\?["'])){_VALUE}"""),
    (
        ("-pass", "-secret", "-token", "key ", "-auth"),
        r"(?i)(?<![\w-])--?(?:[a-z]{1,20}-){0,3}(?:pass(?:word|wd|phrase)?|secret|token|auth"
        rf"|(?:api|access|secret)-?key)(?:=| +(?!-)){_VALUE}",
    ),
    (("curl",), r"""(?<!\S)(?:-u|--user|--proxy-user)[ =]?["']?[\w.@-]{0,100}:(?!\$)([^\s"']+)"""),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[^\n;|&]{{0,200}}? -p{_VALUE}"),
    (("sshpass", " login", "mongo"), rf"\b(?:sshpass|login|mongo(?:sh|dump|restore))\b[^\n;|&]{{0,200}}? -p +{_VALUE}"),
    (("redis-cli",), rf"\bredis-cli[^\n;|&]{{0,200}}? -a +{_VALUE}"),
    (("sk-",), r"(?<![\w-])(sk-(?=[a-z_-]{0,40}[A-Z\d])[\w-]{16,})"),
    (("_live_", "_test_", "whsec_"), r"\b((?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,})"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b((?:gh[pousr]|github_pat)_\w{20,})"),
    (("glpat-", "xox", "xapp-", "pypi-age"), r"\b((?:glpat-|xox[a-z]-|xapp-|pypi-AgE)[\w.-]{10,})"),
    (("npm_", "hf_", "gsk_", "xai-", "dop_v1_"), r"\b((?:npm_|hf_|gsk_|xai-|dop_v1_)[A-Za-z\d]{30,})"),
    (("akia", "asia"), r"\b(A[KS]IA[A-Z\d]{16})\b"),
    (("aiza", "ya29.", "sg."), r"\b(AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{22}\.[\w-]{20,})"),
    (("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
)


def mask(text: str) -> str:
    """Return `text` with each secret replaced by `REDACTED`, and everything else as it was.

    A secret is known by its shape (a provider's token, a private key) or by its place (after `PASSWORD=`, `--token` or
    `Authorization:`, or in a URL). A bare password in a sentence has neither, and is not found.
    """
    lowered = text.lower()
    for hints, pattern in _SHAPES:
        for hint in hints:
            if hint in lowered:
                text = re.sub(pattern, _without_secret, text)
                break
    return text


def _without_secret(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
