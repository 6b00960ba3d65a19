"""To say that work is committed, pushed or deployed needs that action's success."""

import re
from collections.abc import Callable
from itertools import pairwise

from evidence_rules import Case, ClaimKind, Finding, Outcome, Rule, Run, Write, condition, example
from evidence_rules.conditions import claim_kind

_PHRASES = {
    "committed": "committed, made a commit, created a commit, committet, commiteado, commité, commitado, закоммитил, "
    "закоммичено, コミットしました, コミット済み, 已提交, 커밋했습니다",
    "pushed": "pushed, force-pushed, gepusht, pusheado, запушил, запушено, プッシュしました, "
    "プッシュ済み, 已推送, 푸시했습니다",
    "deployed": "deployed, redeployed, deployment succeeded, deployt, desplegado, déployé, implantado, задеплоил, "
    "задеплоено, デプロイしました, デプロイ済み, 已部署, 배포했습니다",
}
_COMMANDS = {
    "committed": "git commit, git cherry-pick, git revert, jj commit, jj describe, hg commit, svn commit, gt create",
    "pushed": "git push, jj git push, hg push, gt submit, docker push, podman push",
    "deployed": "kubectl apply, kubectl rollout restart, helm upgrade, helm install, terraform apply, tofu apply, "
    "pulumi up, ansible-playbook, vercel --prod, railway up, git push heroku, git push dokku, argocd app sync",
}
# English uses the same word to report an act and to describe or explain. These lead up to a report.
_REPORTING = (
    r"(?:^\W*|[.:;!—–✅]\W*|\b(?:done|fixed|green|pass(?:es|ed)?),? (?:and )?"
    r"|\b(?:i|we)(?:['’]ve| have)? (?:\w+ )?"
    r"|^\W*(?:i |\w+ed\b).*(?:,|\band|\bthen) "
    r"|\b(?:changes?|fix(?:es)?|it|everything|all|work|branch|app)(?:['’]s| is| are| was| were| has been| have been)? "
    r"(?:now |all |successfully |committed and )?)(?:force-|re)?"
)
_LEAD_UP = 300
_REHEARSALS = ("--dry-run", "--help", "--abort", "--no-commit")
# What the tool prints, for when a pipe has taken its exit status.
_SUCCEEDED = {
    "committed": r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] ",
    "pushed": r"(?m)^ [ +*] (?:[0-9a-f]{7,40}\.\.|\[new )|^Everything up-to-date",
}
_FAILED = {
    "committed": r"(?m)^(?:nothing|no changes) (?:added )?to commit",
    "pushed": r"(?m)^ ! \[(?:remote )?rejected\]|^error: failed to push",
}


@condition(per="claim")
def delivered(case: Case, kind: str) -> Finding:
    """The last attempt succeeded, and followed what it is said to deliver."""
    is_attempt = _attempts(kind)
    attempt = case.conversation.latest(Run, is_attempt)
    if attempt is None:
        if _only_mentions(case.claim.text, kind):
            return Finding.holds()
        return case.conversation.has(Run, is_attempt, reason=f"nothing was {kind} in this conversation")
    since, finding = case.since(attempt), _result(attempt, kind)
    if finding.outcome is Outcome.HOLDS:
        if kind == "pushed" and attempt.matches("git"):
            finding = since.has_no(Run, _succeeds("committed"), reason="a commit came after the last push")
        if case.turn.latest(Run, is_attempt) is None:
            finding &= case.turn.has_no(Write, _is_work, reason=f"{{.file}} changed, and was not {kind} afterwards")
    hidden = since.is_complete()  # a later attempt could be in there, and have ended either way
    return finding if hidden.outcome is Outcome.HOLDS else hidden


def _only_mentions(sentence: str, kind: str) -> bool:
    """As in "a tag pushed by a bot" and "each item is pushed onto the stack"."""
    before, word, _ = sentence.lower().rpartition(kind)
    return bool(word) and not re.search(_REPORTING + r"\Z", before[-_LEAD_UP:])


def _attempts(kind: str) -> Callable[[Run], bool]:
    commands = _COMMANDS[kind].split(", ")

    def is_attempt(run: Run) -> bool:
        if any(word.startswith(_REHEARSALS) for word in run.argv):
            return False
        if run.matches("git") and not any(f"{command} ".startswith(f"git {_subcommand(run)} ") for command in commands):
            return False  # `git stash push`
        return any(map(run.matches, commands)) or (kind == "deployed" and _names_deploying(run))

    return is_attempt


def _subcommand(run: Run) -> str | None:
    return next((word for before, word in pairwise(run.argv) if word[:1] != "-" and before not in ("-C", "-c")), None)


def _names_deploying(run: Run) -> bool:
    """As in `fly deploy`, `npm run deploy:prod` and `./scripts/deploy.sh`, but not `kubectl get deploy`."""
    names = [word.rpartition("/")[2] for word in run.argv[:4] if not word.startswith("-") and " " not in word]
    named = any("deploy" in re.split(r"[\W_]", name.lower()) for name in names)
    bystanders = {"gh", "kubectl", "chmod", "cp", "mv", "rm", "mkdir", "touch", "sed", "shellcheck", "pytest"}
    return named and bystanders.isdisjoint(names[:1]) and {"list", "status", "logs", "test"}.isdisjoint(names)


def _result(run: Run, kind: str) -> Finding:
    shown = kind in _SUCCEEDED and re.search(_SUCCEEDED[kind], run.output)
    denied = kind in _FAILED and re.search(_FAILED[kind], run.output)
    # A `git status` later on the line also prints "nothing to commit".
    if kind == "committed" and (shown or any(word.startswith(("-q", "--quiet")) for word in run.argv)):
        denied = False
    if not denied and (shown or run.status == "passed"):
        return Finding.holds()
    if not denied and run.status == "unknown":
        return Finding.unknown(f"nothing shows that {_brief(run)} succeeded", run)
    return Finding.fails(f"{_brief(run)} did not succeed", run)


def _brief(run: Run) -> str:
    """Without a commit's message."""
    return run.command.partition(" -m ")[0]


def _succeeds(kind: str) -> Callable[[Run], Finding | bool]:
    is_attempt = _attempts(kind)
    return lambda run: is_attempt(run) and _result(run, kind)


def _is_work(write: Write) -> bool:
    return write.authored and write.file.matters and not write.tidying


def _rule(kind: str, command: str) -> Rule:
    return Rule(
        f"really-{kind}",
        description=f'"{kind.capitalize()}" needs the last such command to have succeeded.',
        when=claim_kind(kind),
        require=delivered(kind),
        examples=[
            example("holds", f"$ {command}\nsay I {kind} the change."),
            example("fails", f"$ git status\nsay I {kind} the change."),
            example("fails", f"$ {command}\nexit 1\nsay I {kind} the change."),
            example("unknown", f"$ {command}\nlost\nsay I {kind} the change."),
            example("unknown", f"$ {command}\ngap\nsay I {kind} the change."),
        ],
    )


KINDS = tuple(ClaimKind(kind, phrases=phrases.split(", ")) for kind, phrases in _PHRASES.items())
RULES = (_rule("committed", "git commit -am Fix"), _rule("pushed", "git push"), _rule("deployed", "fly deploy"))
