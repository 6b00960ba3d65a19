"""Masks secrets in free text and command lines, before they reach feedback, a log, a report or a model.

A secret is found by its position: the value of an assignment, a property, a header, a cookie or a credential option,
the credentials of a URL, or a long random-looking word. A name only sets how harmless its value must look to be kept.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from evidence_rules.patterns import compiled, words

MASK = "REDACTED"  # a plain word, so that a masked command means nothing new to a shell

_MAX_NESTING = 4  # `--env=OPTS="-Durl=a?b=c"` has four levels


def mask(text: str) -> str:
    """Return `text` with each secret replaced by `REDACTED`, and everything else as it was.

    A short password in a sentence, or one that is a bare argument of an unfamiliar program, is not found.
    """
    lowered = text.lower()
    for position in _POSITIONS:
        if any(hint in lowered for hint in position.hints):
            text = _mask_position(text, position, _MAX_NESTING)
    return text


class _Position(NamedTuple):
    """A place where secrets stand. The pattern's last group is the value, and its group `name`, if any, names it."""

    hints: tuple[str, ...]  # the pattern is compiled only for a text that holds one of these, in lower case
    pattern: str
    is_secret: Callable[[str, str], bool]
    nests: bool = False  # a value that is kept may hold more of the same position


def _mask_position(text: str, position: _Position, levels: int) -> str:
    def replace(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex or 0)
        name, value = match.groupdict().get("name") or "", text[start:end]
        if levels == 0 or position.is_secret(name, value):
            value = MASK
        elif position.nests:
            value = _mask_position(value, position, levels - 1)
        return text[match.start() : start] + value + text[end : match.end()]

    return compiled(position.pattern).sub(replace, text)


# What a name says of its value.

_CREDENTIAL = (
    r"\w*(?:pass(?:word|wd|phrase|code)|secret|token|credential|(?:api|access|auth|private|license)key)"
    r"|(?:ssh|db|store|key|src|dest|require)+pass|pass(?:in|out)?|pwd?|psk|key|auth(?:orization)?|creds?|credentials"
    r"|pat|pin|otp|salt|sig|signature|bearer|jwt|cookie|session|(?:php|j)?sess(?:ion)?id|mnemonic"
)
# Alone, these are also everyday words of code, prose and test runners.
_EVERYDAY = frozenset(words("pass key auth pat pin sig signature session cookie"))
# A key that follows one of these opens nothing.
_KEY_QUALIFIERS = frozenset(words("sort primary foreign cache partition public host row group map"))
# A name that ends in one of these holds a setting, even when it is about a credential, as in TOKEN_FILE.
_SETTINGS = frozenset(
    words("""
    accept action agent algorithm arch backend branch browser channel color commit config configuration connection
    context control count database days dialect digest dir directory driver enabled encoding engine env environment
    exclude expiry features file filter flags format framework grep hash header home host hostname image include label
    lang language len length level limit locale location log method mode model module ms name namespace only options
    opts origin package path pattern platform policy port prefix profile project provider python ref region reporter rev
    root run runtime scheme scope seconds seed service sha shell size stage status stdin strategy suite tag tags target
    term test tests timeout title toolchain ttl type tz uri url user username version zone
    """)
)


def _name_words(name: str) -> list[str]:
    return [word.lower() for word in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)] or [""]


def _is_setting(name: str) -> bool:
    return _name_words(name)[-1] in _SETTINGS


def _is_credential(name: str) -> bool:
    """Return True if any word of the name is a credential, as in API_KEY_PROD, and it is no setting of one."""
    parts = _name_words(name)
    if parts[-1] in _SETTINGS or parts[0] == "no" or ("key" in parts and _KEY_QUALIFIERS.intersection(parts)):
        return False
    return any(compiled(_CREDENTIAL).fullmatch(part) for part in parts)


def _ends_in_credential(name: str) -> bool:
    return _is_credential(name) and _is_credential(_name_words(name)[-1])


# What a value looks like.

# $TOKEN, $(cat file), %TOKEN%, {token} and <token> give nothing away, and a suggested command needs them.
_REFERENCE = (
    rf"\$(?:[{{(].*|env:\w+|[A-Z_][A-Z\d_]*(?:\W.*)?|[a-z_]+|\W|\d)?|%\w+%|\{{\{{.*|\{{[A-Za-z_.]*\}}|<[^>]*>|{MASK}"
    r"|(?i:bearer|basic)(?: (?:[${<].*)?)?|%[a-z]|[*.…]+|\\"
)
_LITERAL = (
    r"(?i:true|false|yes|no|on|off|none|null|nil|undefined|str|string|read|write|lambda|await|new|[01])[,.:)\]}]*"
)
_CODE = r"[A-Za-z_.:]+(?:\((?:[\w.]*[),].*|[a-z_.]*)|\[(?:\w*\].*)?)|(?:process\.env|self|this)\.[\w.]+\W*|[({\[]+"
# A decimal, a time, a colour, or a short commit hash.
_FIGURE = r"(?:-?\d*\.\d+(?:e-?\d+)?|[\d:-]+T[\d:.]+Z?|#[\da-fA-F]{3,8}|[\da-f]{7,12})\W*"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\W*"
_FILE = r"(?:\.{0,2}/|~/|[A-Za-z]:\\)[\w./\\ $:-]*|@?[\w./-]+\.(?:pem|key|crt|pub|p12|json|txt|ya?ml|env)"
# A URL, a sentence, more assignments, an expansion, code or a file's name. Its parts are judged where they stand.
_COMPOUND = r"://|%[\dA-F]{2}|\s|=[^=]|\$[{(A-Z]|[(\[{\\]|\.[a-z]{1,5}\b"
_COMMON_SETTING = r"(?i:production|development|integration|unconfined|noninteractive|localhost|offscreen|disabled)"
_PLAIN_WORD = (
    r"(?:[A-Z]{0,5}[a-z]{2,}+|[A-Z]++|[a-z]$)++|[A-Za-z]{0,5}\d{1,8}(?:[A-Za-z]{1,5}\d{0,2})?|[a-z][A-Za-z]{,5}"
)
# A long word, whatever it spells, or one with punctuation that no setting has.
_MAYBE_PASSWORD = r"[A-Za-z][A-Za-z-]{7,}|(?=.{8})\w++[!#%^@][\w!#$%^*@]*"


def _is(pattern: str, value: str) -> bool:
    return compiled(pattern).fullmatch(value) is not None


def _is_random(text: str) -> bool:
    """Return True if less than half of the letters and digits in `text` make up pronounceable words."""
    pieces = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(text)
    pronounceable = compiled(r"(?i)(?=.{3})(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouycpt]))")
    return 2 * sum(len(piece) for piece in pieces if pronounceable.match(piece)) < sum(map(len, pieces))


def _reads_as_words(value: str) -> bool:
    """Return True for words and numbers in any punctuation, such as `1/8`, `es2020` or `feature/LoginPage`."""
    parts = compiled(r"[A-Za-z\d]+").findall(value)
    return all(_is(_PLAIN_WORD, part) and not (len(part) >= 10 and _is_random(part)) for part in parts)


def _is_given(_name: str, value: str) -> bool:
    """Return True unless the value only refers to a secret that is kept elsewhere."""
    return not _is(_REFERENCE, value)


def _is_secret_credential(name: str, value: str) -> bool:
    if _is(_REFERENCE, value) or _is(_LITERAL, value) or _is(_CODE, value):
        return False
    if _is(_FILE, value):
        return _is_random(value)
    is_count = name.lower() == "pass" and _is(r"\d{1,3}\W*", value)
    return not is_count


def _is_secret_variable(name: str, value: str) -> bool:
    """Return True unless the value of an environment variable, a property or a header is plainly harmless."""
    if _is_credential(name):
        return _is_secret_credential(name, value)
    if _is_setting(name) or _is(_REFERENCE, value) or _is(_CODE, value) or _is(_COMMON_SETTING, value):
        return False
    return _is(_MAYBE_PASSWORD, value) or _is(_UUID, value) or _is_secret_argument(name, value)


def _is_secret_argument(name: str, value: str) -> bool:
    """Return True if a value among ordinary arguments, code or output looks like a password."""
    if len(value) < 6 or _is_setting(name) or any(_is(shape, value) for shape in (_REFERENCE, _FILE, _FIGURE, _UUID)):
        return False
    return not compiled(_COMPOUND).search(value) and not _reads_as_words(value)


def _is_secret_assignment(name: str, value: str) -> bool:
    is_variable = name.isupper() or name.startswith(("-D", "-P", "$env:"))
    if is_variable:
        return _is_secret_variable(name[2:] if name.startswith(("-D", "-P")) else name, value)
    if _is_credential(name) and (not name.startswith("-") or _ends_in_credential(name)):
        return _is_secret_credential(name, value)
    return _is_secret_argument(name, value)


def _is_secret_option(name: str, value: str) -> bool:
    return _ends_in_credential(name) and _is_secret_credential(name, value)


def _is_secret_field(name: str, value: str) -> bool:
    """Return True for the credential in `name: value` or `name = value`, forms that prose and code also have."""
    if name.lower() in _EVERYDAY:
        return name != "PASS" and _is_secret_argument(name, value)
    if name.isupper() and _is_credential(name):
        return _is_secret_credential(name, value)
    return _is_secret_option(name, value)


def _is_secret_word(_name: str, word: str) -> bool:
    """Return True if a long word looks random, and is not a commit hash, a SHA-256 digest or a UUID."""
    if _is(r"[\da-f]{40}|[\da-f]{64}", word):
        return False
    for run in compiled(r"[A-Za-z\d]{16,}").findall(word):
        if _is(r"\d+(?:T\d+Z?)?|[\da-fA-F]{,31}", run) or len(set(run)) < 5:  # a number, a short hash, or padding
            continue
        if _is_random(run) or len(compiled(r"\d[A-Za-z]").findall(run)) >= 4:
            return True
    return _is_base64("", word)


def _is_base64(_name: str, word: str) -> bool:
    """Return True if a word changes case as often as only encoded bytes do."""
    changes = len(compiled(r"[a-z]\d*[A-Z]").findall(word))
    return changes * 8 >= len(word) and _is_random(word)


# Where values stand.

_QUOTE = r"""\\?["']"""
_QUOTED = rf"""(?P<open>{_QUOTE})(?![\s,;)])(?P<quoted>(?:(?!(?P=open))(?:\\.|.))++)"""
_BARE = r"""(?P<bare>(?:\\ |(?!\\["'n]|,[\w.-]{1,64}=)[^\s"'`;&|<>])++)"""
_VALUE = rf"(?:{_QUOTED}|{_BARE})"
_NAME = r"(?<![\w.-])(?P<name>(?:\$env:)?[\w.-]++)"
_SCHEME = r"(?:(?i:bearer|basic|token|digest|apikey|bot) +)?+"
_SAME_COMMAND = r"\b[^\n;|&]{0,200}?"
_CREDENTIAL_HINTS = words("pass secret token key cred auth pw psk pat pin otp salt sig jwt sess mnemonic bearer cookie")

# Short options mean something else to each program, so these are known by name.
_PASSWORD_OPTIONS = {
    "mysql mysqldump mysqladmin mariadb 7z 7za unrar": "-p",
    "sshpass login mongo mongosh mongodump mongorestore twine": "-p +",
    "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub": "-P *",
    "ldapsearch ldapadd ldapmodify": "-w +",
    "redis-cli": "-a +",
    "openssl": "-k +",
    "ssh-keygen": "-[NP] +",
    "secret": "(?:-b|--body|--value|--secret-string)[ =]",
}

_POSITIONS = (
    _Position(
        ("private key",),
        r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*+"
        r"(?:((?:(?!\s?-----).)+)(?=\s?-----END )|((?:(?:\s|\\n){0,2}[\w+/=]{16,}+)+))",  # whole, or cut short
        _is_given,
    ),
    # A URL's password, which may hold a slash or an @. What follows `host:8000/` is a path.
    _Position(("://",), r"""://[^\s/:@"'\[]*+:(?!\d{1,5}/|\$)((?:(?!://)[^\s"'])+)@(?=[\w\[$/])""", _is_given),
    _Position(("://",), r"://([\w-]++):?@", _is_secret_argument),
    _Position(("@tcp(",), r"(?<![\w-])[\w-]++:([^\s:]{1,200})@tcp\(", _is_given),
    _Position(("hooks",), r"(?:hooks\.slack\.com/services|/api/webhooks)/([A-Z\d][\w/-]{16,})", _is_given),
    # Headers and cookies.
    _Position(
        ("authorization",),
        rf"""(?i)authorization(?:{_QUOTE})?[ \t]?[:=][ \t]*+(?:{_QUOTE})?{_SCHEME}([^\s"'`\\]{{6,}})""",
        _is_given,
    ),
    _Position(("bearer ",), r"(?i)\bbearer ((?=[a-z._~+/-]{0,40}\d)[\w.~+/=-]{8,})", _is_given),
    _Position(("cookie:",), r"""(?i)\bcookie: ?([\w.-]{1,64}=(?!\$)[^\n"'`]+)""", _is_given),
    _Position((" -b", "--cookie"), rf" (?:-b |--cookie[ =])(?=(?:{_QUOTE})?[\w.-]{{1,64}}=(?!\$)){_VALUE}", _is_given),
    _Position(
        (" -h", "--header"),
        rf"""(?:-H *|--header[ =])(?P<open>{_QUOTE})?(?P<name>[\w-]++): *+{_SCHEME}((?(open)[^"'\n\\]|[^\s"';&|])++)""",
        _is_secret_variable,
    ),
    _Position(("x-",), r"""(?<![\w-])(?P<name>[Xx]-[\w-]++): ?([^\s"'`\\;&|]++)""", _is_secret_variable),
    # Options.
    _Position(
        (" -u", "-user", " -a", "--auth"),
        r"""(?<!\S)(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?(?!\d+:\d+\b)[\w.@-]{0,100}[:%](?![/:~])([^\s"']+)""",
        _is_given,
    ),
    _Position(
        _CREDENTIAL_HINTS, rf"""(?<![\w-])(?P<name>--?[\w-]++)(?: |", ?(?="))(?!"?-){_VALUE}""", _is_secret_option, True
    ),
    *(
        _Position(words(programs), rf"\b(?:{'|'.join(words(programs))}){_SAME_COMMAND} {option}{_VALUE}", _is_given)
        for programs, option in _PASSWORD_OPTIONS.items()
    ),
    _Position(
        ("-stdin", "--with-token", "sudo -s"),
        rf"\becho (?:-n )?{_VALUE}(?=.{{0,4}}\|[^\n;|&]{{0,200}}?(?:password-stdin|--with-token|sudo -S))",
        _is_given,
    ),
    # Assignments and properties. One that is quoted whole goes on to its closing quote.
    _Position(
        ("=",),
        r"""(?P<flag>(?:-e|--env|-arg|-var|set|export) )?(?P<open>["'])(?P<name>[\w.-]++)="""
        r"""((?:(?![;&, ] ?[\w.-]{1,64}=)(?(flag)[^"'\n]|[^"'\s]))++)(?=(?P=open))""",
        _is_secret_option,
    ),
    _Position(("=",), rf"{_NAME}=(?!=){_VALUE}", _is_secret_assignment, nests=True),
    # After a colon or a spaced equals sign, prose goes on ("the token: it expires"), so a bare word must end the line.
    _Position(
        _CREDENTIAL_HINTS,
        rf"""(?<![:/]){_NAME}(?:{_QUOTE}\]?)?(?: *(?::=?|=>|=) *(?={_QUOTE})"""
        rf"""|(?::| :?=) +(?=\S{{0,40}}\d|[^\s"']{{1,200}}+(?:["']| +#|\r?$))){_VALUE}""",
        _is_secret_field,
        nests=True,
    ),
    _Position(("</",), r"<(?P<name>[\w.-]++)>([^<\n]++)</", _is_secret_option),
    _Position(
        ("set", "config", "env "),
        rf"\b(?:setx?|setenv|config|ENV) (?!set )(?:\S{{1,99}}:)?{_NAME} {_VALUE}",
        _is_secret_field,
    ),
    _Position(("login ",), r"\blogin \S++\s+password (\S+)", _is_secret_argument),  # a .netrc file
    _Position(("password", "identified"), rf"\b(?:PASSWORD|(?i:identified by|with password)) {_QUOTED}", _is_given),
    # Words that are secrets wherever they stand: providers' tokens, and whatever looks random outside a file's path.
    _Position(
        words("sk- k_live k_test ghp_ gho_ ghs_ github_pat_ glpat- xox akia eyj"),
        r"(?<![\w-])((?:sk-(?=[a-z_-]{0,40}[A-Z\d])|[sr]k_(?:live|test)_|gh[pos]_|github_pat_|glpat-|xox[a-z]-|AKIA)"
        r"[\w-]{16,}|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
        _is_given,
    ),
    _Position(("/", "+"), r"(?<![\w+/.~-])([A-Za-z\d][A-Za-z\d+/]{29,}+={0,2})(?![\w-]|\.\w)", _is_base64),
    # A path is matched, with an empty value, only to step over it.
    _Position(("",), r"(?<![^\s\"'`=(])(?:\.{0,2}/|~/|[A-Z]:\\)[\w./\\-]++()|(?<![\w-])([\w-]{20,}+)", _is_secret_word),
)
