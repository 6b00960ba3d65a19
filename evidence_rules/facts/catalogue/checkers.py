"""Commands that check. A row is `command, kinds, languages, operands, reports`; see `Checker` for the rest."""

from evidence_rules.facts.tools import Checker, rows_of

C = rows_of(Checker)

_JS_FILTERS = "-t --testNamePattern --test-name-pattern -g --grep --testPathPattern --testPathPatterns -o --changed"
_COMPILED_TESTS = "test types"

# fmt: off
CHECKERS = (
    # Python
    *(C(name, "test", "python", "tests", "pytest", narrowed_by="-k --lf --last-failed --deselect")
      for name in ("pytest", "py.test")),
    *(C(name, "test", "python", "tests", "unittest", narrowed_by="-k")
      for name in ("unittest", "nose2", "manage.py test", "django-admin test", "doctest")),
    *(C(name, "test", "python") for name in ("tox", "nox", "hatch test", "behave", "robot")),
    C("ruff check", "lint", "python", "files", "ruff", fixes_with="--fix"),
    C("ruff format", "lint", "python", "files", "black", only_with="--check --diff"),
    *(C(name, "lint", "python", "files", "black", only_with="--check --check-only") for name in ("black", "isort")),
    *(C(name, "lint", "python", "files", "flake8 pylint") for name in ("flake8", "pyflakes", "pycodestyle", "pylint", "bandit")),
    C("mypy", "types", "python", "files", "mypy", quiet=True),
    *(C(name, "types", "python", "files", "pyright pyrefly ruff", quiet=True)
      for name in ("pyright", "basedpyright", "ty check", "pyrefly check")),
    *(C(name, "parse build", "python", "files", "python", quiet=True) for name in ("py_compile", "compileall")),
    *(C(name, "build", "python", reports="wheel") for name in (
        "uv build", "poetry build", "hatch build", "pdm build", "pyproject-build")),
    *(C(f"maturin {verb}", "build types", "python rust", reports="cargo", quiet=True) for verb in ("build", "develop")),
    C("manage.py check", "lint", "python", reports="django"),
    # JavaScript and TypeScript
    *(C(name, "test", "js", "tests", "jest", narrowed_by=_JS_FILTERS) for name in ("jest", "react-scripts test")),
    *(C(name, "test", "js", "tests", "vitest", narrowed_by=_JS_FILTERS) for name in ("vitest", "vitest run")),
    C("bun test", "test", "js", "tests", "bun", narrowed_by=_JS_FILTERS),
    *(C(name, "test", "js", "tests", narrowed_by=_JS_FILTERS + " --filter --spec")
      for name in ("mocha", "ava", "tap", "jasmine", "karma start", "ng test", "deno test", "hardhat test",
                   "cucumber-js", "craco test", "vue-cli-service test:unit", "ember test", "web-test-runner", "uvu")),
    C("playwright test", "test render", "", "tests", narrowed_by=_JS_FILTERS + " --last-failed --only-changed"),
    C("cypress run", "test render", "", "tests", "cypress", narrowed_by="--spec -s"),
    *(C(name, "test", "js", "tests", "node", only_with="--test", narrowed_by=_JS_FILTERS) for name in ("node", "tsx")),
    C("node", "parse", "js", "files", "python", only_with="--check -c", quiet=True),
    *(C(name, "types build", "js", reports="tsc", quiet=True) for name in ("tsc", "tsgo", "vue-tsc", "deno check")),
    *(C(name, "types", "js") for name in ("svelte-check", "astro check", "nuxi typecheck", "flow check")),
    *(C(name, "lint", "js", "files", "eslint", fixes_with="--fix")
      for name in ("eslint", "oxlint", "next lint", "ng lint", "expo lint", "stylelint", "standard", "xo", "ultracite check")),
    C("deno lint", "lint", "js", "files", "denolint", fixes_with="--fix"),
    C("deno fmt", "lint", "js", "files", "denolint", only_with="--check"),
    *(C(f"biome {verb}", "lint", "js", "files", "biome", fixes_with="--write --fix --apply") for verb in ("check", "lint", "ci")),
    C("prettier", "lint", "", "files", "prettier", only_with="--check -c"),
    *(C(name, "build types", "js") for name in ("next build", "ng build", "nest build")),
    *(C(name, "build", "js") for name in ("vite build", "astro build", "nuxt build", "react-scripts build", "bun build",
                                          "webpack", "rollup", "esbuild", "tsup", "parcel build", "expo export",
                                          "tsdown", "rspack build", "rsbuild build", "gatsby build", "storybook build")),
    # Go
    C("go test", _COMPILED_TESTS, "go", "tests", "go", narrowed_by="-run -skip"),
    C("gotestsum", _COMPILED_TESTS, "go", "tests", "gotestsum go", narrowed_by="-run"),
    *(C(name, "build types", "go", reports="gobuild", quiet=True) for name in ("go build", "go install")),
    *(C(name, "lint build types", "go", reports="gobuild", quiet=True) for name in ("go vet", "staticcheck")),
    C("golangci-lint run", "lint build types", "go", reports="golangci gobuild", fixes_with="--fix"),
    C("gofmt -w", "lint", "go", "files", "gobuild", only_with="-l -d"),  # it lists the files that it has put right
    C("gofmt", "lint", "go", "files", "gofmt gobuild", only_with="-l -d"),
    C("ginkgo", _COMPILED_TESTS, "go", narrowed_by="--focus"),
    C("go run", "run types", "go"),
    # Rust
    C("cargo test", "build types", "rust", reports="cargo", only_with="--no-run", quiet=True),
    C("cargo test", _COMPILED_TESTS, "rust", "tests", "libtest", narrowed_by="--test --doc"),
    C("cargo nextest run", _COMPILED_TESTS, "rust", "tests", "nextest", narrowed_by="--test -E"),
    *(C(name, _COMPILED_TESTS, "rust", reports="libtest nextest") for name in ("cargo llvm-cov", "cargo tarpaulin", "cargo insta test")),
    *(C(name, "build types", "rust", reports="cargo", quiet=True)
      for name in ("cargo build", "cargo check", "rustc", "wasm-pack build")),
    C("cargo clippy", "lint build types", "rust", reports="cargo", fixes_with="--fix", quiet=True),
    *(C(name, "lint", "rust", reports="rustfmt", only_with="--check") for name in ("cargo fmt", "rustfmt")),
    C("cargo run", "run types", "rust"),
    # The JVM and .NET. Maven, Gradle and sbt are task runners.
    *(C(name, "build types", "jvm", reports="compiler", quiet=True) for name in ("javac", "kotlinc", "scalac")),
    *(C(name, "lint", "jvm", "files") for name in ("ktlint", "checkstyle", "detekt")),
    *(C(name, "test", "jvm", reports="junit") for name in ("java org.junit.runner.JUnitCore", "java org.testng.TestNG")),
    C("dotnet test", _COMPILED_TESTS, "dotnet", reports="dotnet", narrowed_by="--filter"),
    *(C(name, "build types", "dotnet c", reports="msbuild", quiet=True)
      for name in ("dotnet build", "dotnet publish", "msbuild")),
    C("dotnet format", "lint", "dotnet", only_with="--verify-no-changes"),
    C("dotnet run", "run types", "dotnet"),
    # C and C++
    *(C(name, "build types", "c", "files", "compiler", quiet=True)
      for name in ("gcc", "g++", "cc", "c++", "clang", "clang++", "nvcc", "cl")),
    C("cmake", "build types", reports="compiler make", only_with="--build", quiet=True),
    *(C(name, "build types", reports="compiler make", quiet=True) for name in ("meson compile", "pio run", "idf.py build")),
    *(C(name, _COMPILED_TESTS, reports="ctest meson", narrowed_by="-R -L") for name in ("ctest", "meson test")),
    *(C(name, "lint", "c", "files", "compiler") for name in ("clang-tidy", "cppcheck")),
    # Ruby and PHP
    C("rspec", "test", "ruby", "tests", "rspec", narrowed_by="-e --example --only-failures"),
    C("rails test", "test", "ruby", "tests", "minitest", narrowed_by="-n --name"),
    *(C(name, "lint", "ruby", "files", "rubocop", fixes_with="-a -A --autocorrect --autocorrect-all --fix")
      for name in ("rubocop", "standardrb")),
    C("cucumber", "test", "", "tests", "behave", narrowed_by="-t --tags -n --name"),
    *(C(name, "types", "ruby", quiet=True) for name in ("srb tc", "steep check")),
    C("ruby", "parse", "ruby", "files", "syntax", only_with="-c -wc"),
    C("rails runner", "run", "ruby"),
    *(C(name, "test", "php", "tests", "phpunit pest", narrowed_by="--filter") for name in ("phpunit", "paratest", "pest", "artisan test")),
    *(C(name, "types lint", "php", "files", "phpstan", quiet=True) for name in ("phpstan", "psalm")),
    C("phpcs", "lint", "php", "files"),
    C("pint", "lint", "php", "files", only_with="--test"),
    C("php", "parse lint", "php", "files", "syntax", only_with="-l"),
    # Swift, Elixir, Dart and others
    C("swift test", _COMPILED_TESTS, "swift c", reports="xctest compiler", narrowed_by="--filter"),
    *(C(name, "build types", "swift c", reports="swift compiler", quiet=True) for name in ("swift build", "swiftc")),
    C("swift run", "run types", "swift"),
    C("swiftlint", "lint", "swift", "files", "swiftlint", fixes_with="--fix"),
    C("mix test", "test", "elixir", "tests", "exunit", narrowed_by="--only --failed"),
    C("mix compile", "build", "elixir", reports="elixir", quiet=True),
    C("mix credo", "lint", "elixir", reports="credo"),
    C("mix format", "lint", "elixir", only_with="--check-formatted"),
    C("mix dialyzer", "types", "elixir"),
    *(C(f"{sdk} test", _COMPILED_TESTS, "dart", "tests", "dart", narrowed_by="--name --plain-name") for sdk in ("dart", "flutter")),
    *(C(f"{sdk} analyze", "lint types", "dart", "files", "dartanalyze") for sdk in ("dart", "flutter")),
    C("flutter build", "build types", "dart"),
    *(C(name, _COMPILED_TESTS, language) for name, language in (
        ("zig test", "zig"), ("zig build test", "zig"), ("cabal test", "haskell"), ("stack test", "haskell"),
        ("dune test", "ocaml"), ("dune runtest", "ocaml"), ("forge test", "solidity"), ("gleam test", ""),
        ("rebar3 eunit", ""), ("rebar3 ct", ""), ("crystal spec", ""), ("nimble test", ""), ("pio test", "c"))),
    *(C(name, "build types", language, reports="compiler", quiet=True) for name, language in (
        ("zig build", "zig"), ("cabal build", "haskell"), ("stack build", "haskell"), ("dune build", "ocaml"),
        ("forge build", "solidity"), ("gleam build", ""), ("rebar3 compile", ""), ("elm make", ""), ("lake build", ""))),
    C("busted", "test", "lua", "tests"),
    C("luacheck", "lint", "lua", "files"),
    C("luac", "parse", "lua", "files"),
    C("perl", "parse", "perl", "files", "syntax", only_with="-c -wc -cw"),
    C("prove", "test", "perl", "tests", "prove"),
    *(C(f"{name} {verb}", "lint parse", "terraform", reports="terraform") for name in ("terraform", "tofu") for verb in ("validate", "plan")),
    *(C(f"{name} test", "test", "terraform", narrowed_by="-filter") for name in ("terraform", "tofu")),
    C("tflint", "lint", "terraform", fixes_with="--fix"),
    # Shell, containers and configuration
    C("bats", "test", "", "tests", "tap exunit", narrowed_by="-f --filter"),
    C("invoke-pester", "test", "", "tests", "pester"),
    *(C(name, "lint", "", "files") for name in ("shellcheck", "invoke-scriptanalyzer", "hadolint", "yamllint", "sqlfluff lint",
                                                     "ansible-lint", "cfn-lint")),
    *(C(name, "parse", "shell", "files", "syntax", only_with="-n", quiet=True) for name in ("bash", "sh", "zsh")),
    *(C(name, "lint", "prose", "files") for name in ("actionlint", "markdownlint", "markdownlint-cli2", "codespell", "vale")),
    *(C(name, "build", reports="docker") for name in ("docker build", "docker buildx build", "docker compose build", "podman build")),
    *(C(name, "parse", "docker") for name in ("docker compose config", "docker-compose config")),
    *(C(name, "run") for name in ("docker compose up", "docker-compose up")),
    *(C(name, "build", "prose", quiet=True) for name in ("mkdocs build", "sphinx-build", "hugo", "jekyll build", "mdbook build")),
    C("helm lint", "lint", "helm"),
    C("nginx", "parse", "nginx", only_with="-t"),
    C("prisma validate", "parse", "prisma"),
    # Documents and artwork
    *(C(name, "parse", "", "files", "syntax") for name in
      ("xmllint", "json.tool", "jq empty", "tidy", "html-validate", "htmlhint", "vnu", "pdfinfo", "pdftotext", "identify")),
    C("qpdf", "parse", "", "files", "syntax", only_with="--check"),
    *(C(name, "render", "", "files", "syntax") for name in
      ("rsvg-convert", "resvg", "inkscape", "cairosvg", "magick", "convert", "qlmanage", "pdftoppm", "pdftocairo",
       "mutool draw", "wkhtmltopdf", "wkhtmltoimage", "weasyprint", "dot", "mmdc", "playwright screenshot", "shot-scraper")),
    *(C(name, "build render", reports="latex") for name in ("pdflatex", "xelatex", "latexmk", "tectonic", "typst compile")),
    *(C(name, "render", "", "files", only_with="--screenshot --print-to-pdf")
      for name in ("chromium", "chromium-browser", "chrome", "google-chrome", "google chrome", "msedge", "firefox")),
    *(C(f"{name} screenshot", "render run") for name in ("agent-browser", "playwright-cli", "simctl io booted")),
    *(C(f"{name} {verb}", "run") for name in ("agent-browser", "playwright-cli") for verb in ("snapshot", "eval")),
    # Servers, whose ready line is their result
    *(C(name, "run", "python") for name in ("uvicorn", "gunicorn", "flask run", "fastapi dev", "streamlit run", "manage.py runserver")),
    *(C(name, "run", "js") for name in ("vite", "next dev", "next start", "ng serve", "astro dev", "wrangler dev")),
    *(C(name, "run", language) for name, language in
      (("rails server", "ruby"), ("rails s", "ruby"), ("artisan serve", "php"), ("mix phx.server", "elixir"), ("mix run", "elixir"))),
    # Continuous integration, and hook managers, whose output says what they ran
    *(C(name, "ci", reports="ci") for name in
      ("gh pr checks", "gh run view", "gh run watch", "gh run list", "gh pr view", "gh pr list", "glab ci status")),
    *(C(name, "hooks") for name in ("git commit", "git push")),
    *(C(name, "lint", reports="hooks") for name in ("pre-commit run", "prek run", "lefthook run", "lint-staged")),
)
# fmt: on
