"""Kinds of file, by ending, name and folder."""


def _by_member(groups: dict[str, str]) -> dict[str, str]:
    return {member: group for group, members in groups.items() for member in members.split()}


SOURCE = _by_member({
    "python": "py pyi pyx",
    "js": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    "go": "go",
    "rust": "rs",
    "jvm": "java kt scala groovy clj",
    "dotnet": "cs fs vb razor",
    "c": "c cc cpp cxx cu m mm ino",
    "ruby": "rb",
    "php": "php",
    "swift": "swift",
    "elixir": "ex exs erl",
    "dart": "dart",
    "lua": "lua",
    "haskell": "hs",
    "ocaml": "ml mli",
    "zig": "zig",
    "perl": "pl pm",
    "r": "r",
    "julia": "jl",
    "solidity": "sol",
    "terraform": "tf",
})  # fmt: skip

# Supporting files that only one toolchain reads, by ending or whole name. Any other may bear on every check.
SUPPORT = _by_member({
    "python": "pyproject.toml setup.py setup.cfg requirements.txt uv.lock poetry.lock tox.ini pytest.ini pipfile",
    "js": "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock tsconfig.json css scss sass less",
    "go": "go.mod go.sum go.work",
    "rust": "cargo.toml cargo.lock",
    "jvm": "pom.xml gradle kts sbt",
    "dotnet": "csproj fsproj sln props xaml",
    "c": "h hpp hh cmakelists.txt cmake",
    "ruby": "gemfile gemfile.lock rakefile gemspec rake",
    "php": "composer.json composer.lock",
    "swift": "package.swift pbxproj",
    "elixir": "mix.exs mix.lock",
    "dart": "pubspec.yaml",
    "shell": "sh bash zsh ps1 bat cmd bats",
    "docker": "dockerfile docker-compose.yml docker-compose.yaml compose.yml compose.yaml",
})  # fmt: skip
DATA = frozenset("json jsonl yaml yml toml xml csv tsv ini cfg conf sql html htm svg tex proto ipynb".split())

BUILD_FOLDERS = frozenset("build out target".split())
PROJECT_FILE_ENDINGS = frozenset("sln csproj fsproj".split())
PICTURES = frozenset("pdf png jpg jpeg gif webp".split())
NATIVE = frozenset("c go rust swift dotnet zig haskell ocaml".split())
COMPILED = NATIVE | {"jvm"}

INERT_ENDINGS = frozenset(
    "md mdx mdc markdown rst txt adoc org log out output err pid tmp bak orig patch diff pyc o class prof example sample".split()
)
INERT_NAMES = frozenset(
    """license licence readme changelog changes notice authors contributing todo codeowners jenkinsfile renovate.json
    azure-pipelines.yml lefthook.yml codecov.yml opencode.json skills-lock.json coverage.xml junit.xml""".split()
)
# Hidden files and folders are settings and state of tools, except those that start like this...
HIDDEN_THAT_MATTER = (
    ".env",
    ".eslintrc",
    ".babelrc",
    ".swcrc",
    ".mocharc",
    ".storybook",
    ".vitepress",
    ".cargo",
    ".mvn",
    ".htaccess",
    ".well-known",
)
# ...and code, outside these...
HIDDEN_SCRATCH = frozenset(".git .github .venv .tox .cache .next .tmp .temp .scratch .sandbox .planning".split())
# ...and a manifest, which describes something that the project ships.
MANIFESTS = frozenset("plugin.json manifest.json marketplace.json extension.json".split())
PLANNING_FOLDERS = frozenset("thoughts plans planning memory-bank openspec".split())
FOREIGN_FOLDERS = frozenset(["node_modules", "__pycache__", "venv", "site-packages", "application support", "appdata"])
# Where commands leave their products. An edit tool that writes there is taken at its word.
OUTPUT_FOLDERS = frozenset(
    """build dist debug release out output outputs target obj coverage htmlcov tmp temp logs cache results reports test-results
    playwright-report screenshots deriveddata _build""".split()
)
TEMPORARY = ("/tmp/", "/var/tmp/", "/var/folders/", "/dev/", "/proc/", "/run/")

# Folders inside a project, as opposed to projects of their own.
PROJECT_PARTS = frozenset(
    """src source sources lib app cmd internal pkg include build bin scripts tools
    examples benches public static assets components templates config docs""".split()
)
WORKTREE = r"(?:^|/)(?:[\w.-]*worktrees|\.worktree|\.trees)/[^/]+(?=/|$)"
TEST_FILE = r"^(?:test[_-]|conftest\.)|[._-](?:test|spec)s?\.\w+$|[a-z](?:Tests?|Spec|IT)\.\w+$|\.(?:t|bats|feature)$"
BUILD_FOLDER_STARTS = ("build-", "build_", "builddir", "_build", "cmake-build")
TESTS_BESIDE_CODE = ("rust", "zig")
TEST_FOLDER_ENDINGS = ("test", "tests", "spec", "specs", "e2e")
SOURCE_FOLDERS = frozenset("src lib app cmd".split())
PROJECT_CONTAINERS = frozenset("packages apps services crates".split())
HELPER_FOLDERS = frozenset("scripts script tools hack docs examples".split())
THROWAWAY_WORDS = frozenset(
    "tmp temp scratch debug repro reproduce probe test verify check demo try smoke bench".split()
)

# In the name of a file or folder that a command makes or removes, these mark it as a product and not a part.
PRODUCT_WORDS = frozenset(
    """bin out output outputs result results report reports response resp dump log logs cache caches tmp temp scratch backup
    baseline before after coverage build dist artifacts screenshot screenshots venv env lock pid""".split()
)

COMMENT_MARKS = _by_member({
    "#": "py pyi rb sh bash zsh ps1 pl pm r jl ex exs yaml yml toml tf",
    "//": "js jsx mjs cjs ts tsx mts cts go rs java kt kts scala groovy cs fs c cc cpp cxx h hpp php swift dart zig sol",
    "--": "lua hs sql",
})  # fmt: skip
# Comments that a tool obeys.
DIRECTIVES = tuple(
    """#! noqa type: pragma eslint- nolint NOLINT pylint: swiftlint: oxlint- mypy: pyright: @ts- @jsx -environment go: +build
    rubocop: coding: frozen_string biome- shellcheck istanbul <reference ``` Output:""".split()
)
