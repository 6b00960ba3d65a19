"""Programs that only run another one, and how to find it among their arguments."""

from functools import cache

from evidence_rules.paths import program_name

# wrapper -> its options that take a value
_CONTAINER = (
    "-e --env -w --workdir -u --user -v --volume --name -p --network --entrypoint --platform --env-file --mount"
)
_COMPOSE = _CONTAINER + " -f --file --project-name --profile"
_WRAPPERS = {
    "sudo": "-u -g",
    "env": "-u -C --chdir",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "nice": "-n",
    "ionice": "-c -n",
    "taskset": "",
    "flock": "-w",
    "arch": "",
    "valgrind": "",
    "chronic": "",
    "nohup": "",
    "setsid": "",
    "exec": "",
    "command": "",
    "stdbuf": "-o -e -i",
    "unbuffer": "",
    "caffeinate": "",
    "xvfb-run": "-s --server-args",
    "xargs": "-I -n -P -L -d -a",
    "cross-env": "",
    "dotenv": "-e -f",
    "dotenvx run": "-f",
    "doppler run": "-p -c",
    "op run": "--env-file",
    "direnv exec": "",
    "rtk": "",
    "rtk proxy": "",
    "uv run": "--with --python -p --project --directory --package --extra --group --env-file --with-requirements",
    "uv tool run": "--with --from --python",
    "uvx": "--with --from --python",
    "pipx run": "--spec",
    "poetry run": "-C --directory -P --project",
    "pipenv run": "",
    "pdm run": "",
    "rye run": "",
    "conda run": "-n --name -p --prefix --cwd",
    "mamba run": "-n --name -p --prefix",
    "micromamba run": "-n --name -p --prefix",
    "npx": "-p --package --prefix",
    "pnpx": "",
    "bunx": "-p --package",
    "bun x": "",
    "npm exec": "-w --workspace --prefix --package",
    "pnpm exec": "-C --dir",
    "pnpm dlx": "",
    "yarn exec": "",
    "yarn dlx": "",
    "corepack": "",
    "coverage run": "--source --rcfile --omit --include",
    "c8": "--reporter",
    "nyc": "--reporter",
    "bundle exec": "",
    "composer exec": "",
    "xcrun": "--sdk -sdk",
    "opam exec": "--switch",
    "pyenv exec": "",
    "rbenv exec": "",
    "fnm exec": "--using",
    "volta run": "--node",
    "infisical run": "--env --path",
    "aws-vault exec": "",
    "dotnet tool run": "",
    "fvm": "",
    "rustup run": "",
    "asdf exec": "",
    "mise exec": "",
    "mise x": "",
    "devbox run": "",
    "nix develop": "",
    "wsl": "-d -u",
    "ssh": "-i -p -o -l -F -J",
    "docker exec": _CONTAINER,
    "docker run": _CONTAINER,
    "podman exec": _CONTAINER,
    "podman run": _CONTAINER,
    "docker compose exec": _COMPOSE,
    "docker compose run": _COMPOSE,
    "docker-compose exec": _COMPOSE,
    "docker-compose run": _COMPOSE,
    "kubectl exec": "-n --namespace -c --context",
}
_HEADS = frozenset(wrapper.split()[0] for wrapper in _WRAPPERS)
ELSEWHERE = frozenset(["docker", "docker-compose", "podman", "kubectl", "ssh"])
# These take one operand of their own first: a duration, a host, a container.
_OWN_OPERAND = ELSEWHERE | {"timeout", "gtimeout", "direnv", "rustup", "taskset", "flock", "aws-vault"}
# These take any number, up to a marker.
_MARKERS = {"mise": ("--",), "kubectl": ("--",), "nix": ("-c", "--command")}
_DIRECTORY_OPTIONS = frozenset(["-C", "--chdir", "--directory", "--project", "--cwd", "--prefix"])
# These say which packages are checked, so they stay with the command.
_CHOOSING_A_PACKAGE = frozenset(["--filter", "-F", "--workspace", "--workspaces", "-r", "--recursive"])
# With these a wrapper returns at once, and its status is not the command's.
_DETACHING = dict.fromkeys(("docker", "docker-compose", "podman"), ("-d", "--detach", "-itd", "-dit")) | {
    "ssh": ("-f",),
    "setsid": ("-f", "--fork"),
    "sudo": ("-b",),
}
_MOUNTING = frozenset(["-v", "--volume", "--mount", "--volumes-from"])


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].rstrip("+").isidentifier()


def unwrap(argv: list[str]) -> tuple[list[str], str | None] | None:
    """Return the wrapped command and the directory that the wrapper moves to, or None if this wraps nothing."""
    head = program_name(argv[0])
    if head not in _HEADS or argv[:2] in (["command", "-v"], ["command", "-V"]):
        return None
    for name in _names(head):
        if wrapped := _wrapped_by(name, argv):
            return wrapped
    return None


def detaches(argv: list[str], wrapped: list[str]) -> bool:
    """Return True if a wrapper leaves its command running in the background."""
    return any(option in argv[: -len(wrapped)] for option in _DETACHING.get(program_name(argv[0]), ()))


def runs_image(argv: list[str], wrapped: list[str]) -> bool:
    """Return True for a container that sees only its image, since nothing is mounted into it."""
    own = [word.partition("=")[0] for word in argv[: -len(wrapped)]]
    return program_name(argv[0]) in ("docker", "podman") and own[1:2] == ["run"] and _MOUNTING.isdisjoint(own)


@cache
def _names(head: str) -> list[str]:
    return sorted((name for name in _WRAPPERS if name.partition(" ")[0] == head), key=len, reverse=True)


def _wrapped_by(name: str, argv: list[str]) -> tuple[list[str], str | None] | None:
    """Return the wrapped command and its directory, or None unless `argv` is a use of the wrapper of this name."""
    head, *subcommands = name.split()
    options_with_values = _WRAPPERS[name].split()
    marker = next((argv.index(word) for word in _MARKERS.get(head, ()) if word in argv), 0)
    own_operand = head in _OWN_OPERAND and not marker
    directory, at = None, 1
    while at < len(argv):
        word = argv[at]
        directory = _directory_at(argv, at, options_with_values, directory)
        if word in options_with_values:
            at += 1
        elif subcommands and not word.startswith("-"):  # options may stand among them: `docker compose -f a exec`
            if word != subcommands.pop(0):
                return None
            at = max(at, marker)
        elif subcommands and word.partition("=")[0] in _CHOOSING_A_PACKAGE:
            return None
        elif _is_operand(word):
            if not own_operand:
                return argv[at:], directory
            own_operand = False
        at += 1
    return None


def _directory_at(argv: list[str], at: int, options_with_values: list[str], otherwise: str | None) -> str | None:
    """Return the directory that the option at an index names, as in `-C api` or `--cwd=api`."""
    option, equals, value = argv[at].partition("=")
    if option not in _DIRECTORY_OPTIONS:
        return otherwise
    if equals:
        return value
    return argv[at + 1] if option in options_with_values and at + 1 < len(argv) else otherwise


def _is_operand(word: str) -> bool:
    return not word.startswith("-") and not is_assignment(word)
