"""What output says apart from a runner's summary. Phrases are searched for as they stand, where a line ends in \\n."""

# fmt: off
# The command never got to check anything. These are matched in lower case.
NEVER_STARTED = (
    "command not found", ": not found\n", "\" not found\n", "\" not found.", "] error 127", "is not recognized as", "failed to spawn", "can't open file",
    "no module named pytest", "no module named mypy", "no module named ruff", "no module named flake8",
    "missing script", "script not found", "no rule to make target", "does not contain recipe", "no task named", "error no task",
    "unrecognized argument", "unrecognized option", "unrecognized subcommand", "unknown flag", "unknown option",
    "unknown command", "unknown argument", "unexpected argument", "no such command", "flag provided but",
    "could not determine executable", "directory not found", "no matches found", "does not contain main module",
    "could not find `cargo.toml`", "could not read package.json", "couldn't find an eslint", "couldn't find a config",
    "permission denied", "operation not permitted", "read-only file system", " eperm",
    "cannot connect to the docker daemon", "could not resolve host", "enotfound", "eai_again",
)
SHELL_LOST_IT = r"^\S*(?:sh|env|\(eval\)):.{1,200}no such file or directory"
# Trouble, in the output of something that has no summary.
TROUBLE = (
    "Traceback (most recent", "Error:", "Error\n", "Exception:", "Exception\n", "Exception in thread", "error:", "error[",
    "ERROR:", "fatal:", "FATAL:", "panic:", "panicked at", "FAILED", "FAIL:", "FAIL ", "FAIL]", "FAIL\n", "Segmentation fault",
    "EADDRINUSE", "Connection refused", "Failed to connect", "Internal Server Error", "curl: (", "HTTP/1.1 5", "HTTP/2 5",
    "[rejected]", "npm error code", "npm ERR! code",
)
# A server's ready line, in lower case.
READY = (
    "listening on", "listening at", "running on", "running at", "ready in", "ready on", "server started", "server running",
    "server is running", "server ready", "local: ", "startup complete", "serving http", "serving on", "serving at",
    "development server at", "started on port", "successfully started",
)
# fmt: on

# Languages whose runners print a summary for each package, so that the last says nothing of the others.
SUMMARISED_IN_PARTS = ("go", "rust", "swift", "jvm", "dotnet")
SEVERAL_PACKAGES = frozenset("-r --recursive --workspaces -ws turbo nx lerna".split())
BANNERS = ("> ", "$ ", "yarn run ", "Done in ", "Shell cwd")
# How task runners and hook managers announce each step: as a command, or by name beside a tick.
ECHOED_COMMAND = r"^(?:\S{1,60} ){0,2}[$>+] ([\w./].{0,300})$"
STEP_PASSED = r"^(\w.{0,70}?)\.{3,}Passed$|^\W{0,4}(?:✔️?|✓|✅|COMPLETED\]|SUCCESS\]) +(\w.{0,60})$"

# What a fixer prints when it changed nothing, and when it did.
NOTHING_FIXED = r"No fixes applied|All checks passed!|no offenses detected|Found \d+ errors?\.$"
SOMETHING_FIXED = (
    r"Fixed [1-9]\d* files?|\([1-9]\d* fixed|[1-9]\d* offenses? corrected|files were modified by this hook"
)
HOOK_SUCCEEDED = r"^\[[^\]\n]+ [0-9a-f]{7,40}\] |^ +(?:[0-9a-f]+\.\.[0-9a-f]+|\* \[new branch\]) .* -> "
# The arguments with which a CI client's exit status is that of the jobs.
STATUS_SPEAKS_FOR_CI = ("checks", "--exit-status")
# Summaries of builds that also check types.
TYPE_CHECKING_BUILDS = ("(Static)", "(Dynamic)", "First Load JS", "Compiled successfully")
REJECTED_SYNTAX = ("syntax error", "unexpected EOF", "unmatched", "parse error", "ParserError")
