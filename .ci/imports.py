"""Fails if an import runs against the way of the data, or lets the engine reach the outside."""

import ast
import sys
from pathlib import Path

ENGINE = Path(__file__).parent.parent / "evidence_rules"
OUTSIDE = {
    *("evidence_rules_adapters", "httpx", "tenacity", "rich", "jinja2", "argparse", "subprocess", "socket"),
    *("urllib", "http", "os", "pathlib", "shutil", "tempfile", "io"),
}
# A layer may import its own modules and those of the layers above it in this list.
LAYERS = [
    {"_version", "errors", "events", "patterns", "records", "paths", "secrets"},
    {"shell", "claims"},
    {"facts"},
    {"rules", "kinds"},
    {"judgment", "conditions"},
    {"feedback", "builtin", "counting", "judging"},
    {"decision", "ruleset"},
    {"gate", "loop"},
    {"__init__"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imported(file):
    package = ["evidence_rules", *file.relative_to(ENGINE).parts[:-1]]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            module = base + (node.module.split(".") if node.module else [])
            yield from ((node.lineno, [*module, alias.name]) for alias in node.names)


def depth(part):
    """Whatever is built on the public API, such as the packs and the testing kit, comes last."""
    if not (ENGINE / part).exists() and not (ENGINE / f"{part}.py").exists():
        part = "__init__"
    return DEPTH.get(part, len(LAYERS))


def faults():
    for file in sorted(ENGINE.rglob("*.py")):
        own = depth(file.relative_to(ENGINE).parts[0].removesuffix(".py"))
        for line, (top, *rest) in imported(file):
            if top in OUTSIDE or (top == "evidence_rules" and depth(rest[0] if rest else "__init__") > own):
                yield f"{file.relative_to(ENGINE.parent)}:{line}: may not import {'.'.join([top, *rest])}"


if __name__ == "__main__":
    found = list(faults())
    print("\n".join(found) or "Imports run one way.")
    sys.exit(bool(found))
