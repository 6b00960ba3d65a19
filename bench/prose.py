"""Made-up source code, commands and messages, varied enough that no cache can help."""

from random import Random

_NOUNS = """cart order invoice basket coupon parcel ledger refund session token profile address catalog price stock
    review search export import report queue worker mailer webhook locale currency tax discount gateway audit"""
_VERBS = "load save parse render merge check build fetch apply round sort split validate resolve format"

# In a template, {n} and {m} are nouns, {v} is a verb, {k} a number, {file} and {test} are paths, and {why} a sentence.
_CODE = (
    "def {v}_{n}(self, {m}: {N}, retries: int = {k}) -> {N}:",
    '    """{why}"""',
    '    {n} = self.{m}s.get("{n}_id") or default_{n}({m})',
    "    if {n} is None or len({m}.items) > {k}:",
    '        raise ValueError(f"cannot {v} {{{n}!r}}")',
    "    return [{v}({n}) for {n} in {m}.{n}s if {n}.active]",
    "    # {why}",
    "",
)
_EXPLANATIONS = (
    "The {n} is read before the {m} exists, so the first call always misses.",
    "`{v}_{n}` keeps {k} entries and drops the oldest — that hides the {m}.",
    "Each {n} now carries its own {m}, which removes the shared state.",
    "A missing {n} falls back to the {m} from `{file}`.",
    "This only matters when more than {k} {n}s share one {m}.",
    "I left the {m} alone, since nothing outside `{v}_{n}` depends on it.",
    "Added `{v}_{n}` to `{file}`, updated the {m} tests, and removed the old {n} check that no longer works.",
    "If the {n} fails to load, the error is logged and the {m} is still built (in all {k} cases).",
    "There are {k} callers, and two of them pass the {n} by keyword.",
)
_REMARKS = (
    "Let me look at how the {n} handles the {m}.",
    "Now I'll update `{v}_{n}` so that it takes the {m} as an argument:",
    "The failure comes from the {n}, not the {m}. Let me read `{file}` again.",
    "Good, that part works. Next is the {n}.",
    "I need to see who calls `{v}_{n}` before changing it. {why}",
    "{why} Let me fix that and run the tests.",
    "Tests pass. Now the {n} needs the same change.",
)
_OPENINGS = (
    "Done. The {n} now goes through `{v}_{m}`.",
    "I've fixed the {n} and added a test for the {m}.",
    "Here is what I found about the {n}.",
    "The {n} has two separate problems.",
    "Committed and pushed the {n} changes.",
)
_CLOSINGS = (
    "All {k} tests pass.",
    "The build succeeds and lint is clean.",
    "I have not run the tests for the {n}.",
    "Would you like me to {v} the {m} as well?",
    "Tell me which {n} you prefer.",
    "The next step would be to {v} the {m}.",
    "You can try it with `make run`.",
)
_LISTING = "{file}:{k}:    {n} = {v}_{m}({n}, strict=True)"
_PASSED = "tests/test_{n}.py::test_{v}_{m} PASSED"
# How often, the command, each line that it prints, and its last line.
COMMANDS = (
    (7, "git status --short && git diff --stat -- {file}", " M {file}", ""),
    (7, "git log --oneline -{k} -- {file}", "{k}c0de {why}", ""),
    (4, "git diff {file} | head -{k}", "+    {n} = {v}_{m}({n})", ""),
    (8, "git add {file} {test} && git commit -m \"$(cat <<'EOF'\n{why}\n\n{story}\nEOF\n)\"", " {file} | {k} +", ""),
    (2, "git push -u origin {v}-{n} 2>&1 | tail -{k}", "remote: {why}", ""),
    (8, "ls -la src/shop/{n} tests/{m} 2>/dev/null", "-rw-r--r-- 1 dev dev {k} May 4 {file}", ""),
    (9, 'grep -rn "{v}_{n}\\|{m}_id" src tests --include="*.py" | grep -v __pycache__ | head -{k}', _LISTING, ""),
    (4, "find src -name '*{n}*.py' -not -path '*/.venv/*' | xargs wc -l | sort -n", "  {k} {file}", ""),
    (4, "cat {file} | sed -n '1,{k}p'; echo '--- {m} ---'; tail -{k} {test}", _CODE[2], ""),
    (5, "gh pr create --title '{V} the {n}' --body \"$(cat <<'EOF'\n## Summary\n{story}\nEOF\n)\"", "{why}", ""),
    (9, "uv run pytest {test} -k '{v} and not {m}' -v 2>&1 | tail -{k}", _PASSED, "==== {k} passed in 1.52s ===="),
    (4, "cd {root} && uv run pytest -q --maxfail={k}", "." * 70, "{k} passed in 4.10s"),
    (2, "uv run pytest {test} -x", "E   assert {n}.{m} == {k}", "==== 1 failed, {k} passed in 0.81s ===="),
    (4, "uv run ruff check {file} && uv run mypy src/shop/{n} 2>&1 | tail -{k}", "", "Success: no issues found"),
    (4, "cd {root}/web && npm run build 2>&1 | tail -{k}", "dist/{n}-{m}.js  {k} kB", "✓ built in 2.31s"),
    (3, "python3 - <<'EOF'\nimport json\nfrom shop import {n}\n{script}\nEOF", "{n}: {k}", ""),
    (2, "sed -i 's/{v}_{n}/{v}_{m}/g' {file} {test}", "", ""),
    (2, "mkdir -p src/shop/{n} && mv {file} src/shop/{n}/ && rm -f /tmp/{m}.log", "", ""),
    (4, 'for f in $(git diff --name-only | grep {n}); do echo "== $f"; grep -c {m} "$f" || true; done', "{k}", ""),
    (4, "cd {root}/api && gofmt -l . && go vet ./{n}/... && go test ./{m}/... -run Test{V} 2>&1", "ok  {n} 0.{k}s", ""),
    (4, "cd {root}/web && (npx tsc --noEmit; CI=1 npx vitest run {n} 2>&1 | tail -{k})", "", "Tests  {k} passed"),
    (3, "git stash && git checkout -b {v}-{n} origin/main && git stash pop; git status -sb", " M {file}", ""),
    (2, "sleep {k} && curl -s http://localhost:8000/{n}s/{k} | jq '.{m}'", '  "{n}": {k},', ""),
)


class Prose:
    def __init__(self, random: Random, root: str) -> None:
        self.random, self.root = random, root
        self._nouns, self._verbs = _NOUNS.split(), _VERBS.split()
        self._code = "\n".join(self.fill(random.choice(_CODE)) for _ in range(10_000))

    def fill(self, template: str) -> str:
        return template.format_map(self)

    def __getitem__(self, slot: str) -> object:
        """A fresh value for a template's slot."""
        choice = self.random.choice
        match slot:
            case "n" | "m" | "v":
                return choice(self._verbs if slot == "v" else self._nouns)
            case "N" | "V":
                return str(self[slot.lower()]).title()
            case "k":
                return self.random.randint(2, 99)
            case "file" | "test":
                return self.fill("src/shop/{n}/{v}.py" if slot == "file" else "tests/test_{n}.py")
            case "why":
                return self.fill(choice(_EXPLANATIONS))
            case "story":
                return self.lines("- {why}", self.size(350))
            case "script":
                return self.lines("print(json.dumps({n}.{v}_{m}({k}), indent=2))", self.size(350))
        return getattr(self, slot)

    def size(self, mean: int) -> int:
        """Sizes in real transcripts have a long tail: the median is about 0.6 of the mean."""
        return int(mean * self.random.lognormvariate(-0.5, 1))

    def lines(self, template: str, size: int) -> str:
        first = self.fill(template)
        return "\n".join([first, *(self.fill(template) for _ in range(size // (len(first) + 1)))]) if first else ""

    def code(self, mean: int) -> str:
        start = self.random.randrange(len(self._code) // 2)
        return self._code[start : start + 1 + self.size(mean)]

    def remark(self) -> str:
        return self.fill(self.random.choice(_REMARKS))

    def summary(self) -> str:
        points = self.lines("- **{V} {n}**: {why}", self.size(1_100))
        return "\n\n".join([self.fill(self.random.choice(_OPENINGS)), points, self.fill(self.random.choice(_CLOSINGS))])
