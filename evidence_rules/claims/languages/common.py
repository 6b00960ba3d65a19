"""Punctuation, signs and the names of tools, which are the same in every language."""

PHRASES = {
    "comma": ",, ，",
    "and": "&, +, 、, ・, /",
    "colon": ":, ：, |, →, ->, =, ⇒",
    "dash": "-, —, –, ·",
    "turn": ";, ；",
    "open": "(, （",
    "close": "), ）",
    "tick": "✅, ✓, ✔, ☑, 🟢",
    "fail": "❌, ✗, ✘, 🔴",
    "tests": """pytest, jest, vitest, mocha, rspec, phpunit, ctest, junit, unittest,
        {go|cargo|npm|bun|pnpm|yarn|dotnet|swift|mix|mvn} test, minitest, xctest, xunit, nunit, testng, pester,
        exunit, karma, jasmine, cypress, gtest, nextest, bats""",
    "lint": """eslint, ruff, clippy, flake8, pylint, rubocop, shellcheck, stylelint, golangci-lint, oxlint, biome,
        swiftlint, ktlint, detekt, markdownlint, yamllint, hadolint, actionlint,
        staticcheck, vet, credo, ruff check, checkstyle, phpcs, clang-tidy, {dart|flutter} analyze""",
    "types": "tsc, mypy, pyright, vue-tsc, svelte-check, typecheck, type-check, phpstan, sorbet, dialyzer",
    "build": "cargo check, xcodebuild",
    "checks remote modifier": "ci, ci/cd, github actions",
}
