"""One record for each compiler, test runner, linter, interpreter and task runner. Names in one key are alike.

`check(words, kinds, operands, reports)` and `write(words, writes, kind)` are its subcommands. Pure formatters are no
writers: they make no check stale.
"""

from typing import Any

from evidence_rules.facts.catalogue.rows import check, deliver, program, write
from evidence_rules.facts.model import Origin

_JS_FILTERS = "-t -g --testPathPattern --testPathPatterns"
_GLOBAL = "-g --global --dry-run --user --help"
_NODE_VERBS = "ci install i add remove view info ls list why outdated audit config init create link pack publish version whoami exec x pm cache store help"
_NODE_DEPENDENCIES = (
    write("add|install|i|remove|uninstall", "package.json", needs_operand=True, unless=_GLOBAL + " --no-save"),
    write("update|upgrade|audit fix", "package.json", unless=_GLOBAL),
)
_PYTHON_DEPENDENCIES = write("add|remove|update", "pyproject.toml", unless=_GLOBAL)
_PIP: dict[str, Any] = {
    "needs_operand": True,
    "authored": False,
    "unless": "--dry-run -e",
    "unchanged": r"\A(?:Requirement already satisfied.*\n?)+\Z",
}
_WHEEL = check("build", "build", reports="wheel")
_NODE_TESTS = check("", "test", "tests", "node", only_with="--test", narrowed_by=_JS_FILTERS)
_ESLINT = {"operands": "files", "reports": "eslint", "fixes_with": "--fix"}
_DART = (
    check("test", "test types", "tests", "dart", narrowed_by="--plain-name -t", excluded_by="-x"),
    check("analyze", "lint types", "files", "dartanalyze"),
    write("pub add", "pubspec.yaml"),
)
_TEST_AND_BUILD = (
    check("test|runtest|build test|eunit|ct|spec", "test types"),
    check("build|compile|make", "build types", reports="compiler", quiet=True),
)

# fmt: off
TOOLCHAINS = {
    # Python
    "python": program(role="interpreter", languages="python", inline_options="-c", valued="-c -m -W -X"),
    "pytest py.test": program(check("", "test", "tests", "pytest", narrowed_by="-k -m"), languages="python", valued="-k -m -p -n -c -W --tb --maxfail --rootdir"),
    "unittest nose2 doctest": program(check("", "test", "tests", "unittest", narrowed_by="-k"), languages="python", valued="-k -s -p -t"),
    "manage.py django-admin": program(
        check("test", "test", "tests", "unittest", narrowed_by="-k"), check("check", "lint", reports="django"), check("runserver", "run"),
        write("makemigrations", language="python", unless="--check --dry-run", unchanged="No changes detected"), languages="python", valued="-k"),
    "tox": program(role="task runner", languages="python", default_task="test", task_options="-e", valued="-e -c", dry_run="--notest -l -a"),
    "nox": program(role="task runner", languages="python", default_task="test", task_options="-s --session --sessions", valued="-s --session --sessions", dry_run="-l --install-only"),
    "behave robot": program(check("", "test"), languages="python"),
    "ruff": program(check("check", "lint", "files", "ruff", fixes_with="--fix"), check("format", "lint", "files", "black", only_with="--check --diff"), role="formatter", languages="python"),
    "black isort": program(check("", "lint", "files", "black", only_with="--check --check-only"), role="formatter", languages="python"),
    "flake8 pyflakes pycodestyle pylint bandit": program(check("", "lint", "files", "flake8 pylint"), languages="python"),
    "mypy": program(check("", "types", "files", "mypy", quiet=True), languages="python"),
    "pyright basedpyright": program(check("", "types", "files", "pyright", quiet=True), languages="python"),
    "ty pyrefly": program(check("check", "types", "files", "pyrefly ruff", quiet=True), languages="python"),
    "py_compile compileall": program(check("", "parse build", "files", "python", quiet=True), languages="python"),
    "pyproject-build": program(check("", "build", reports="wheel"), languages="python"),
    "uv": program(_WHEEL, _PYTHON_DEPENDENCIES, write("pip install|pip uninstall", "requirements.txt", **_PIP), role="utility", languages="python", launches_project=True),
    "poetry pipenv": program(_WHEEL, _PYTHON_DEPENDENCIES, role="utility", languages="python", launches_project=True),
    "pip pip3": program(check("install -e", "build", languages="c rust"), write("install|uninstall", "requirements.txt", **_PIP), role="utility", valued="-r"),
    "pdm pixi": program(_WHEEL, _PYTHON_DEPENDENCIES, role="task runner", languages="python", own_verbs="install list info init lock use", launches_project=True),
    "hatch": program(_WHEEL, check("test", "test"), role="task runner", languages="python"),
    "poe invoke": program(role="task runner", languages="python"),
    "maturin": program(check("build|develop", "build types", reports="cargo", quiet=True), languages="python rust"),
    "uvicorn gunicorn": program(check("", "run"), languages="python"),
    "flask fastapi streamlit": program(check("run|dev", "run"), languages="python"),
    "autoflake pyupgrade 2to3": program(write("", language="python")),
    "alembic": program(write("revision", language="python"), dry_run="--sql"),
    # JavaScript and TypeScript
    "node": program(_NODE_TESTS, check("", "parse", "files", "python", only_with="--check -c", quiet=True), role="interpreter", languages="js", inline_options="-e --eval -p --print", task_options="--run", valued="-e -p -r --run"),
    "tsx ts-node vite-node": program(_NODE_TESTS, role="interpreter", languages="js", inline_options="-e --eval -p --print", valued="-e"),
    "npm": program(*_NODE_DEPENDENCIES, role="task runner", languages="js", own_verbs=_NODE_VERBS, valued="-w", package_options="-w --workspace"),
    "pnpm yarn": program(*_NODE_DEPENDENCIES, role="task runner", languages="js", own_verbs=_NODE_VERBS, valued="-F", package_options="--filter -F --workspace"),
    "bun": program(
        check("test", "test", "tests", "bun", narrowed_by=_JS_FILTERS), check("build", "build"), *_NODE_DEPENDENCIES, role="task runner",
        languages="js", own_verbs=_NODE_VERBS, inline_options="-e --eval -p --print", valued="-t -e", package_options="--filter -F"),
    "deno": program(
        check("test", "test", "tests", narrowed_by=_JS_FILTERS), check("check", "types build", reports="tsc", quiet=True),
        check("lint", "lint", "files", "denolint", fixes_with="--fix"), check("fmt", "lint", "files", "denolint", only_with="--check"),
        role="task runner", languages="js", own_verbs=_NODE_VERBS, inline_options="-e --eval"),
    "turbo lerna": program(role="task runner", languages="js", package_options="--filter -F --scope", valued="-F --scope", spans_packages=True),
    "nx": program(role="task runner", languages="js", task_options="-t --target --targets", valued="-t --targets -p", spans_packages=True),
    "gulp grunt": program(role="task runner", languages="js"),
    "jest": program(check("", "test", "tests", "jest", narrowed_by=_JS_FILTERS + " -o"), languages="js", valued="-t -c"),
    "vitest": program(check("run|", "test", "tests", "vitest", narrowed_by=_JS_FILTERS), languages="js", valued="-t -c", reading_verbs="list init"),
    "mocha ava tap jasmine cucumber-js web-test-runner uvu": program(check("", "test", "tests", narrowed_by=_JS_FILTERS + " -f"), languages="js", valued="-g -r -f"),
    "react-scripts craco": program(check("test", "test", "tests", "jest", narrowed_by=_JS_FILTERS), check("build", "build"), languages="js"),
    "karma hardhat ember vue-cli-service": program(check("start|test|test:unit", "test", "tests", narrowed_by=_JS_FILTERS), languages="js"),
    "ng": program(check("test", "test", "tests"), check("lint", "lint", **_ESLINT), check("build", "build types"), check("serve", "run"), write("generate", language="js"), languages="js"),
    "playwright": program(check("test", "test render", "tests", narrowed_by="-g"), check("screenshot", "render", "files", "syntax"), valued="-g -c"),
    "cypress": program(check("run", "test render", "tests", "cypress", narrowed_by="-s")),
    "tsc tsgo vue-tsc": program(check("", "types build", "files", "tsc", quiet=True), languages="js", valued="-p -b --build --outDir --rootDir --types --lib"),
    "svelte-check": program(check("", "types"), languages="js"),
    "astro nuxt nuxi flow": program(check("check|typecheck", "types"), check("build", "build"), check("dev", "run"), languages="js"),
    "eslint oxlint stylelint standard xo": program(check("", "lint", **_ESLINT), languages="js", valued="-c"),
    "ultracite expo": program(check("check|lint|fix", "lint", **_ESLINT), check("export", "build"), languages="js"),
    "biome": program(check("check|lint|ci", "lint", "files", "biome", fixes_with="--write --fix --apply"), role="formatter", languages="js"),
    "prettier": program(check("", "lint", "files", "prettier", only_with="--check -c"), role="formatter"),
    "next nest": program(check("build", "build types"), check("lint", "lint", **_ESLINT), check("dev|start", "run"), languages="js"),
    "vite": program(check("build", "build"), check("", "run"), languages="js"),
    "parcel rspack rsbuild gatsby storybook wrangler": program(check("build", "build"), check("dev", "run"), languages="js"),
    "webpack rollup esbuild tsup tsdown": program(check("", "build"), languages="js"),
    "jscodeshift": program(write("", language="js")),
    "shadcn": program(write("add", language="js")),
    # Go
    "go": program(
        check("test", "build types", reports="gobuild", only_with="-c", quiet=True),
        check("test", "test types", "tests", "go", narrowed_by="-run", always_summarises=True),
        check("build|install", "build types", reports="gobuild", quiet=True), check("vet", "lint build types", reports="gobuild", quiet=True),
        check("run", "run types"), write("get|mod edit", "go.mod"), write("mod tidy", "go.mod", authored=False, unless="-diff"),
        write("generate|fix", language="go"), role="utility", languages="go", valued="-run -tags -timeout -count -p -coverprofile -ldflags -bench"),
    "gotestsum": program(check("", "test types", "tests", "gotestsum go", narrowed_by="-run"), languages="go", valued="-run"),
    "ginkgo": program(check("", "test types"), languages="go"),
    "staticcheck": program(check("", "lint build types", reports="gobuild", quiet=True), languages="go"),
    "golangci-lint": program(check("run", "lint build types", reports="golangci gobuild", fixes_with="--fix"), languages="go"),
    "gofmt": program(
        write("-r -w", "operands", language="go"), check("-w", "lint", "files", "gobuild", only_with="-l -d"),  # it lists what it put right
        check("", "lint", "files", "gofmt gobuild", only_with="-l -d"), role="formatter", languages="go", valued="-r"),
    "sqlc": program(write("generate", language="go")),
    # Rust
    "cargo": program(
        check("test", "build types", reports="cargo", only_with="--no-run", quiet=True),
        check("test", "test types", "tests", "libtest", narrowed_by="--test --doc --lib --bins --bin"),
        check("nextest run", "test types", "tests", "nextest", narrowed_by="--test --lib --bins --bin -E"),
        check("llvm-cov|tarpaulin|insta test", "test types", reports="libtest nextest"),
        check("build|check", "build types", reports="cargo", quiet=True), check("clippy", "lint build types", reports="cargo", fixes_with="--fix", quiet=True),
        check("fmt", "lint", reports="rustfmt", only_with="--check"), check("run", "run types"),
        write("add|remove|update", "Cargo.toml", unless="--dry-run"), write("fix", language="rust"),
        role="utility", languages="rust", task_verbs="xtask make", valued="-p -j -E -F --test --bin", package_options="-p --package"),
    "rustc": program(check("", "build types", reports="cargo", quiet=True), languages="rust"),
    "wasm-pack": program(check("build", "build types", reports="cargo", quiet=True), languages="rust"),
    "rustfmt": program(check("", "lint", reports="rustfmt", only_with="--check"), role="formatter", languages="rust"),
    # The JVM and .NET
    "java": program(
        check("org.junit.runner.JUnitCore|org.testng.TestNG", "test", reports="junit"), check("-jar", "run", prebuilt=True),
        role="interpreter", languages="jvm", valued="-cp -classpath"),
    "javac kotlinc scalac": program(check("", "build types", reports="compiler", quiet=True), languages="jvm"),
    "ktlint checkstyle detekt": program(check("", "lint", "files"), languages="jvm"),
    "mvn mvnw": program(
        role="task runner", languages="jvm", compiles=True, valued="-pl -f -P", package_options="-pl", testing_tasks="package install verify",
        skips_tests_with="-DskipTests -Dmaven.test.skip", keeps_going="-Dmaven.test.failure.ignore -fn --fail-never"),
    "gradle gradlew": program(role="task runner", languages="jvm", compiles=True, valued="-x -p", dry_run="-m", testing_tasks="build", skips_tests_with="-x=test"),
    "sbt ant lein": program(role="task runner", languages="jvm", compiles=True),
    "dotnet": program(
        check("test", "test types", "tests", "dotnet", always_summarises=True), check("build|publish", "build types", reports="msbuild", languages="dotnet c", quiet=True),
        check("format", "lint", only_with="--verify-no-changes"), check("run", "run types"), write("add|remove", "project.csproj"), role="utility", languages="dotnet"),
    "msbuild": program(check("", "build types", reports="msbuild", quiet=True), languages="dotnet c"),
    # C and C++
    "gcc g++ cc c++ clang clang++ nvcc cl": program(check("", "build types", "files", "compiler", quiet=True), languages="c"),
    "cmake": program(check("", "build types", reports="compiler make", only_with="--build", quiet=True)),
    "ctest": program(check("", "test types", reports="ctest", narrowed_by="-R -L", excluded_by="-E -LE"), valued="-R -L -E -LE -j", dry_run="-N"),
    "meson": program(check("compile", "build types", reports="compiler make", quiet=True), check("test", "test types", reports="meson")),
    "pio idf.py": program(check("run|build", "build types", reports="compiler make", quiet=True), check("test", "test types", languages="c")),
    "clang-tidy cppcheck": program(check("", "lint", "files", "compiler"), languages="c"),
    "make gmake ninja": program(role="task runner", default_task="build", compiles=True, valued="-f -j", dry_run="-n -q", keeps_going="-i"),
    "bazel": program(role="task runner", compiles=True),
    "just": program(role="task runner", valued="-f -d", dry_run="-n"),
    "task mage moon": program(role="task runner"),
    "mise": program(role="task runner", own_verbs="install i ls list trust use tasks exec x help version"),
    # Ruby and PHP
    "ruby": program(
        check("", "parse", "files", "syntax", only_with="-c -wc"), write("", "rest", only_with="-i"),
        role="interpreter", languages="ruby", inline_options="-e", valued="-e -I -r"),
    "rspec": program(check("", "test", "tests", "rspec", narrowed_by="-e -t"), languages="ruby", valued="-e -t"),
    "rails": program(check("test", "test", "tests", "minitest", narrowed_by="-n"), check("runner|server|s", "run"), write("generate|g", language="ruby"), languages="ruby", valued="-n"),
    "rake": program(role="task runner", languages="ruby", default_task="test"),
    "bundle": program(write("add|remove|update", "Gemfile"), role="utility", launches_project=True),
    "rubocop standardrb": program(check("", "lint", "files", "rubocop", fixes_with="-a -A --autocorrect --autocorrect-all --fix"), languages="ruby"),
    "cucumber": program(check("", "test", "tests", "behave", narrowed_by="-t -n"), valued="-t -n"),
    "srb steep": program(check("tc|check", "types", quiet=True), languages="ruby"),
    "php": program(check("", "parse lint", "files", "syntax", only_with="-l"), role="interpreter", languages="php", inline_options="-r", valued="-r"),
    "phpunit paratest pest": program(check("", "test", "tests", "phpunit pest"), languages="php", valued="-c"),
    "artisan": program(check("test", "test", "tests", "phpunit pest"), check("serve", "run"), languages="php"),
    "phpstan psalm": program(check("", "types lint", "files", "phpstan", quiet=True), languages="php"),
    "phpcs": program(check("", "lint", "files"), languages="php"),
    "pint": program(check("", "lint", "files", only_with="--test"), role="formatter", languages="php"),
    "composer": program(write("require|remove|update", "composer.json"), role="task runner", languages="php", own_verbs="install show why outdated audit config init dump-autoload"),
    # Swift, Elixir, Dart and others
    "swift": program(
        check("test", "test types", reports="xctest compiler"), check("build", "build types", reports="swift compiler", quiet=True),
        check("run", "run types"), languages="swift c"),
    "swiftc": program(check("", "build types", reports="swift compiler", quiet=True), languages="swift c"),
    "swiftlint": program(check("", "lint", "files", "swiftlint", fixes_with="--fix"), languages="swift"),
    "xcodebuild": program(role="task runner", languages="swift c", default_task="build", compiles=True, valued="-scheme -project -workspace -destination -configuration -sdk -derivedDataPath", dry_run="-version -showBuildSettings -showdestinations"),
    "mix": program(
        check("test", "test", "tests", "exunit"), check("compile", "build", reports="elixir", quiet=True), check("credo", "lint", reports="credo"),
        check("format", "lint", only_with="--check-formatted"), check("dialyzer", "types"), check("phx.server|run", "run"),
        write("deps.update", "mix.lock"), role="task runner", languages="elixir"),
    "elixir": program(role="interpreter", languages="elixir", inline_options="-e", valued="-e"),
    "dart": program(*_DART, write("fix", language="dart", only_with="--apply"), languages="dart"),
    "flutter": program(*_DART, check("build", "build types"), languages="dart"),
    "zig": program(*_TEST_AND_BUILD, languages="zig"),
    "cabal stack": program(*_TEST_AND_BUILD, languages="haskell"),
    "dune": program(*_TEST_AND_BUILD, languages="ocaml"),
    "forge": program(*_TEST_AND_BUILD, languages="solidity"),
    "gleam rebar3 crystal nimble elm lake": program(*_TEST_AND_BUILD),
    "lua luajit": program(role="interpreter", languages="lua", inline_options="-e", valued="-e"),
    "busted": program(check("", "test", "tests"), languages="lua"),
    "luacheck": program(check("", "lint", "files"), languages="lua"),
    "luac": program(check("", "parse", "files"), languages="lua"),
    "perl": program(check("", "parse", "files", "syntax", only_with="-c -wc -cw"), write("", "rest", only_with="-i"), role="interpreter", languages="perl", inline_options="-e -E", valued="-e -E -I -M"),
    "prove": program(check("", "test", "tests", "prove"), languages="perl"),
    "rscript": program(role="interpreter", languages="r", inline_options="-e", valued="-e"),
    "julia": program(role="interpreter", languages="julia", inline_options="-e", valued="-e"),
    "terraform tofu terragrunt": program(
        check("plan", "lint parse", reports="terraform", only_with="-detailed-exitcode", success_statuses=(2,)),
        check("validate|plan", "lint parse", reports="terraform"), check("test", "test", narrowed_by="-filter"),
        deliver("apply", "deployed"), languages="terraform"),
    "tflint": program(check("", "lint", fixes_with="--fix"), languages="terraform"),
    # Shells, configuration and documents
    "bash sh zsh": program(check("", "parse", "files", "syntax", only_with="-n", quiet=True), role="interpreter", languages="shell"),
    "pwsh powershell": program(role="interpreter", languages="shell", valued="-ExecutionPolicy -ep"),
    "bats": program(check("", "test", "tests", "tap exunit", narrowed_by="-f"), valued="-f"),
    "invoke-pester": program(check("", "test", "tests", "pester")),
    "shellcheck invoke-scriptanalyzer hadolint yamllint ansible-lint cfn-lint": program(check("", "lint", "files")),
    "sqlfluff": program(check("lint", "lint", "files")),
    "actionlint markdownlint markdownlint-cli2 codespell vale": program(check("", "lint", "files"), languages="prose"),
    "mkdocs mdbook": program(check("build", "build", quiet=True), languages="prose"),
    "sphinx-build": program(check("", "build", quiet=True), languages="prose"),
    "jekyll": program(check("build", "build", quiet=True)),
    "hugo": program(check("", "build", quiet=True)),
    "helm": program(check("lint", "lint"), deliver("upgrade|install", "deployed"), languages="helm"),
    "nginx": program(check("", "parse", only_with="-t"), languages="nginx"),
    "prisma": program(check("validate", "parse"), languages="prisma"),
    "protoc": program(write("")),
    "buf": program(write("generate"), check("lint|breaking", "lint"), languages="protobuf"),
    "xmllint json.tool tidy html-validate htmlhint vnu pdfinfo pdftotext identify": program(check("", "parse", "files", "syntax")),
    "qpdf": program(check("", "parse", "files", "syntax", only_with="--check")),
    "rsvg-convert": program(check("", "render", "files", "syntax"), valued="-w -h -b -f"),
    "resvg inkscape cairosvg magick convert qlmanage pdftoppm pdftocairo wkhtmltopdf wkhtmltoimage weasyprint dot mmdc shot-scraper": program(check("", "render", "files", "syntax")),
    "mutool": program(check("draw", "render", "files", "syntax")),
    "pdflatex xelatex latexmk tectonic": program(check("", "build render", reports="latex")),
    "typst": program(check("compile", "build render", reports="latex")),
    "chromium chromium-browser chrome google-chrome msedge firefox": program(check("", "render", "files", only_with="--screenshot --print-to-pdf")),
    "agent-browser playwright-cli simctl": program(check("screenshot|io booted screenshot", "render run"), check("snapshot|eval", "run")),
    "pre-commit prek lefthook": program(check("run", "lint", reports="hooks", origin=Origin.COMMIT_HOOK, quiet=True)),
    "lint-staged": program(check("", "lint", reports="hooks", origin=Origin.COMMIT_HOOK)),
    "gofumpt goimports clang-format shfmt stylua swiftformat yapf autopep8 dprint taplo": program(role="formatter"),
}
# fmt: on
