"""Programs that only run another one, and how to find it among their arguments."""

from functools import lru_cache

# wrapper -> its options that take a value
_CONTAINER = (
    "-e --env -w --workdir -u --user -v --volume --name -p --network --entrypoint --platform --env-file --mount"
)
_WRAPPERS = {
    "sudo": "-u -g",
    "env": "-u -C --chdir",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "nice": "-n",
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
    "poetry run": "",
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
    "pnpm exec": "",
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
    "docker compose exec": _CONTAINER,
    "docker compose run": _CONTAINER,
    "docker-compose exec": _CONTAINER,
    "docker-compose run": _CONTAINER,
    "kubectl exec": "-n -c",
}
_HEADS = frozenset(wrapper.split()[0] for wrapper in _WRAPPERS)
ELSEWHERE = frozenset(["docker", "docker-compose", "podman", "kubectl", "ssh"])
# These take one operand of their own first: a duration, a host, a container.
_OWN_OPERAND = ELSEWHERE | {"timeout", "gtimeout", "direnv", "rustup"}
# These take any number, up to a marker.
_MARKERS = {"mise": ("--",), "kubectl": ("--",), "nix": ("-c", "--command")}
_DIRECTORY_OPTIONS = frozenset(["-C", "--chdir", "--directory", "--project", "--cwd", "--prefix"])
_WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    """`pytest` for `.venv\\Scripts\\pytest.exe`, `python` for `python3.12`, `tsc` for `tsc@5`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().partition("@")[0]
    if name.endswith(_WINDOWS_ENDINGS):
        name = name[:-4]
    return "python" if name.rstrip("0123456789.") in ("python", "py", "pypy") else name


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].rstrip("+").isidentifier()


def unwrap(argv: list[str]) -> tuple[list[str], str | None] | None:
    """The wrapped command and the directory that the wrapper moves to, or None if this wraps nothing."""
    head = program_name(argv[0])
    if head not in _HEADS or argv[:2] == ["command", "-v"]:
        return None
    at = next((n for n in (3, 2, 1) if " ".join([head, *argv[1:n]]) in _WRAPPERS), None)
    if at is None:
        return None
    valued = _WRAPPERS[" ".join([head, *argv[1:at]])].split()
    marker = next((word for word in _MARKERS.get(head, ()) if word in argv), None)
    if marker:
        at = argv.index(marker) + 1
    directory, own_operand = None, head in _OWN_OPERAND and not marker
    while at < len(argv):
        word = argv[at]
        if word in valued:
            at += 1
            if word in _DIRECTORY_OPTIONS and at < len(argv):
                directory = argv[at]
        elif not word.startswith("-") and not is_assignment(word):
            if not own_operand:
                return argv[at:], directory
            own_operand = False
        at += 1
    return None
