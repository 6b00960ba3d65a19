"""How scripts write, parse and import, across languages."""

_ARGUMENT = r"""\s*(?P<target>[rf]?['"`][^'"`\n]{1,300}['"`]|[\w$.]{1,80})"""
WRITING_CALLS = (
    ("open", rf"""open\({_ARGUMENT}[^\n,]{{0,200}},\s*(?:mode=)?['"](?:[wax>]|r\+)"""),
    ("Path(", rf"Path\({_ARGUMENT}\)\.(?:write_text|write_bytes|unlink|rename|open\(['\"][wa])"),
    (".write_", r"(?<![\w)])(?P<target>\w{1,80})\.write_(?:text|bytes)\(|(?<!['\"])\)\.write_(?:text|bytes)\("),
    ("File", rf"(?:writeFile|appendFile|writeTextFile|File\.write|WriteAllText)(?:Sync)?\({_ARGUMENT}"),
    ("write(", rf"(?:Bun|tree)\.write\({_ARGUMENT}"),
    (".to_", rf"\.to_(?:csv|json|excel|parquet)\({_ARGUMENT}(?<![=\w])"),
    ("file_put", rf"file_put_contents\({_ARGUMENT}"),
    ("shutil", rf"shutil\.(?:copy\w*|move)\([^,\n]{{1,200}},{_ARGUMENT}"),
    ("os.re", rf"os\.(?:remove|rename|replace)\({_ARGUMENT}"),
    ("inplace", rf"fileinput\.\w+\({_ARGUMENT}"),
)
PARSING = r"json\.load|safe_load|yaml\.(?:load|parse)|YAML\.|tomllib|JSON\.parse|\b(?:ET|ast|etree|minidom|ElementTree)\.parse|HTMLParser"
LITERAL = r"""['"`]([^'"`\s]{1,300})['"`]"""
IMPORTS = {
    "python": r"(?:^|;)[ \t]*(?:from|import) +(\w+)",
    "js": r"""(?:require\(|import\(|from |import )['"]([^'"\n]{1,200})['"]""",
}
# Imports that show nothing about the project, beyond each language's standard library.
UTILITIES = frozenset("yaml toml numpy pandas PIL lxml bs4 fs path os util crypto child_process js-yaml".split())
SERVER_HINTS = ("localhost", "127.0.0.1", "playwright", "puppeteer", "selenium")
# What makes a script a check of another kind as well as a run: it judges its own results, or calls a checker.
CHECKING_CALLS = (
    ("test", r"\bassert|\bexpect\w*\(|stopifnot|\bPASS|\bFAIL|\btest\w*\("),
    ("lint", r"\blint\w*\("),
)
# A script that runs other programs, and a line that only prints fixed text.
SPAWNING = r"subprocess|child_process|os\.system|Bun\.spawn"
PRINTS_TEXT = r"""\s*(?:#.*|(?:print|puts|echo|cat|console\.log)[ (]*(['"])[^'"$]*\1\)?;?)?\s*$"""
