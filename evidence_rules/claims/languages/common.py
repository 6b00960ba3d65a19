"""Punctuation, signs and the names of tools, which are the same in every language."""

PHRASES = {
    "comma": ",",
    "comma ": "，",
    "and": "&, +, 、, ・, /",
    "colon": ":, ：, |, →, ->, -->, =, ⇒",
    "dash": "-, —, –, ·",
    "turn": ";, ；",
    "open": "(, （",
    "close": "), ）",
    "tick": "✅, ✓, ✔, ☑, 🟢, √",
    "fail": "❌, ✗, ✘, 🔴",
    "tests": "pytest, jest, vitest, mocha, rspec, phpunit, ctest, junit, unittest, {go|cargo|npm|bun|pnpm|yarn} test",
    "lint": """eslint, ruff, clippy, flake8, pylint, rubocop, shellcheck, stylelint, golangci-lint, oxlint, biome,
        swiftlint, ktlint, staticcheck, vet, credo""",
    "types": "tsc, mypy, pyright, vue-tsc, svelte-check, typecheck, type-check",
    "checks remote modifier": "ci, ci/cd, github actions",
}
