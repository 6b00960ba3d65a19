"""Punctuation, signs and the names of tools, which are the same in every language."""

PHRASES = {
    "and:comma": ",, ，",
    "and": "&, +, 、, ・, /",
    "colon": ":, ：, |, →, ->, =, ⇒",
    "but:dash": "-, —, –, ·",
    "but": ";, ；",
    "but:open": "(, （",
    "but:close": "), ）",
    "good:tick": "✅, ✓, ✔, ☑, 🟢",
    "fail": "❌, ✗, ✘, 🔴",
    "thing:tool check:tests": """pytest, jest, vitest, mocha, rspec, phpunit, ctest, junit, unittest, minitest, xctest,
        xunit, nunit, testng, pester, exunit, karma, jasmine, gtest, nextest, bats""",
    "some:extra check:tests": "cypress, playwright",
    "check:tests": "{go|cargo|npm|bun|pnpm|yarn|dotnet|swift|mix|mvn} test",
    "check:lint": """eslint, ruff, clippy, flake8, pylint, rubocop, shellcheck, stylelint, golangci-lint, oxlint, biome,
        swiftlint, ktlint, detekt, markdownlint, yamllint, hadolint, actionlint, staticcheck, vet, credo, ruff check,
        checkstyle, phpcs, clang-tidy, {dart|flutter} analyze""",
    "check:types": "tsc, mypy, pyright, vue-tsc, svelte-check, typecheck, type-check, phpstan, sorbet, dialyzer",
    "check:build": "cargo check, xcodebuild",
    "check:ci": "ci, ci/cd, github actions",
}
