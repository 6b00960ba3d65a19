"""One record for each program that is no part of a toolchain: readers, file tools, version control and clients."""

from evidence_rules.facts.catalogue.rows import check, deliver, program, write
from evidence_rules.facts.catalogue.toolchains import TOOLCHAINS
from evidence_rules.facts.model import Origin
from evidence_rules.facts.tools import Program

_NO_MERGE = r"(?i)already up.to.date|branch \S+ is up to date|could not read from remote|unable to access|cannot (?:pull|rebase)|would be overwritten"
_NO_SWITCH = r"Already on '|Updated 0 paths|would be overwritten|did not match any file"
_REHEARSAL = "--check --dry-run --stat --cached"
_IN_PLACE = write("", "rest", only_with="-i --in-place")
_ALL_STEPS = "test lint types build"
_IMAGE = check("build|buildx build|compose build", "build", reports="docker")

# fmt: off
_GENERAL = {
    # Readers
    ": true echo printf cd pushd set export source . sleep pwd date": program(role="reader", infallible=True),
    "tail head": program(role="reader", infallible=True, shows_files=True, filter="faithful"),
    "cat get-content gc type": program(role="reader", shows_files=True, filter="faithful"),
    "sort uniq tr cut column nl select-object select out-string out-host": program(role="reader", filter="faithful"),
    "grep egrep rg select-string sls findstr": program(role="reader", shows_files=True, filter="search"),
    "sed gsed": program(_IN_PLACE, role="reader", acts_with="-i --in-place -Ei -ri -ni", shows_files=True, valued="-e -f"),
    "awk gawk yq": program(_IN_PLACE, role="reader", acts_with="-i --inplace"),
    "find": program(role="reader", acts_with="-exec -delete"),
    "jq": program(check("empty", "parse", "files", "syntax"), role="reader", acts_with="empty"),
    """[ test false popd unset exit return wait read trap less more wc diff cmp comm ag fd ls tree stat file du df which
    command whoami id env printenv uname hostname basename dirname realpath readlink seq xxd od hexdump strings base64
    shasum sha256sum md5sum rmdir chmod chown mktemp ps pgrep kill pkill killall lsof ss netstat open code pbcopy
    clear disown break continue tac bat paste fold dir where gci get-childitem get-item get-process get-command
    get-location get-date where-object foreach-object sort-object measure-object format-table format-list out-null
    write-output write-host test-path resolve-path set-location push-location pop-location start-sleep stop-process
    convertfrom-json convertto-json""": program(role="reader"),
    # Files
    "mkdir touch": program(role="utility", infallible=True),
    "cp copy copy-item rsync ln xcopy": program(write("", "last", "copy")),
    "install": program(write("", "last", "copy"), valued="-m"),
    "mv move move-item": program(write("", "last", "move")),
    "rename-item": program(write("", "beside", "move")),
    "rm unlink del remove-item trash rimraf": program(write("", "operands", "delete")),
    "tee tee-object": program(write("", "operands", "create"), infallible=True, filter="faithful"),
    "sponge truncate": program(write("", "operands", "create"), valued="-s"),
    "set-content add-content out-file clear-content export-csv": program(write("", "first", "create")),
    "new-item": program(write("", "first", "create", only_with="-value"), role="utility"),
    "sd": program(write("", "rest")),
    "ed ex vi vim nvim": program(write("", "last", unless="--version --headless"), valued="-c -u -S --cmd"),
    "patch apply_patch": program(write("", unless=_REHEARSAL)),
    # Version control and continuous integration
    "git": program(
        write("mv", "last", "move"), write("rm", "operands", "delete", unless="--cached"), write("apply", unless=_REHEARSAL),
        write("merge", operation="merge", act="merged", unchanged=_NO_MERGE),
        write("pull|rebase|am", operation="merge", unchanged=_NO_MERGE),
        write("cherry-pick|revert", operation="merge", act="committed"),
        write("checkout|switch", "paths", operation="switch", unchanged=_NO_SWITCH, unless="-b -B -c --orphan"),
        write("restore", "paths", operation="discard", unchanged=_NO_SWITCH, unless="--staged -S"),
        write("reset", operation="discard", only_with="--hard --merge --keep"),
        write("stash pop|stash apply", operation="unstash"),
        write("stash", "paths", operation="stash", unchanged="No local changes to save", unless="list show drop clear --keep-index -k"),
        write("clean", "paths", authored=False, unless="-n --dry-run -X -fX -fdX -Xf -Xdf -dfX"),
        check("commit", _ALL_STEPS, origin=Origin.COMMIT_HOOK, act="committed"), check("push", _ALL_STEPS, origin=Origin.COMMIT_HOOK, act="pushed"),
        role="utility", valued="-c -m -F",
        reading_verbs="status diff log show rev-parse ls-files grep blame branch remote ls-tree merge-base rev-list config"),
    "gh": program(
        check("pr checks|run view|run watch|run list|pr view|pr list|pr status", _ALL_STEPS, reports="ci", origin=Origin.CI),
        write("pr checkout", operation="switch", unchanged=_NO_SWITCH), deliver("pr merge", "merged"), role="utility", valued="-R -q"),
    "glab": program(check("ci status", _ALL_STEPS, reports="ci", origin=Origin.CI), deliver("mr merge", "merged"), role="utility"),
    "jj hg svn gt": program(deliver("commit|describe|create", "committed"), deliver("git push|push|submit", "pushed"), role="utility"),
    # Clients and containers
    "curl": program(role="http client", valued="-H -d -X -w -u -m", clusters=True, saves_with="-o --output", always_exits_zero=True),
    "wget": program(role="http client", valued="-O", clusters=True, saves_with="-O --output-document"),
    "http httpie xh grpcurl invoke-webrequest invoke-restmethod iwr irm": program(role="http client", valued="-OutFile", saves_with="-o --output -OutFile"),
    "psql mysql sqlite3 redis-cli mongosh": program(role="service client", always_exits_zero=True),
    "systemctl service nc dig ping": program(role="service client"),
    "docker podman": program(
        _IMAGE, check("compose config", "parse", languages="docker"), check("compose up", "run"),
        check("ps|logs|compose", "run", origin=Origin.REQUEST), deliver("push", "pushed"), role="utility", valued="-f"),
    "docker-compose": program(_IMAGE, check("config", "parse", languages="docker"), check("up", "run"), role="service client", valued="-f"),
    "kubectl": program(check("apply|rollout restart", "run", origin=Origin.REQUEST, act="deployed"), role="service client"),
    "pulumi railway": program(deliver("up", "deployed")),
    "vercel": program(deliver("--prod", "deployed")),
    "argocd": program(deliver("app sync", "deployed")),
    "ansible-playbook": program(deliver("", "deployed")),
    "brew apt apt-get tmux tar zip unzip gzip scp ssh gem rustup nvm conda": program(role="utility"),
    # Python's own modules, as in `python -m venv`
    "venv ensurepip site timeit pydoc http.server zipfile platform ipykernel": program(role="utility"),
}
# fmt: on

PROGRAMS: dict[str, Program] = {
    name: record for table in (_GENERAL, TOOLCHAINS) for names, record in table.items() for name in names.split()
}
