"""To say that work is committed, pushed or deployed needs that act's success."""

from evidence_rules import Case, ClaimKind, Finding, Outcome, Rule, Run, Write, condition, example
from evidence_rules.conditions import claim_kind

# To push to one of these remotes is to deploy.
_HOSTS = frozenset({"heroku", "dokku"})


@condition(per="claim")
def delivered(case: Case, act: str) -> Finding:
    """The last attempt succeeded, and followed what it is said to deliver."""

    def is_attempt(run: Run) -> bool:
        is_push_to_host = run.act == "pushed" and not _HOSTS.isdisjoint(run.argv)
        return run.act == act or (act == "deployed" and is_push_to_host)

    attempt = next(filter(is_attempt, case.conversation.acts()), None)
    if attempt is None:
        return case.conversation.has(Run, is_attempt, reason=f"nothing was {act} in this conversation")
    since, finding = case.since(attempt), _result(attempt)
    if finding.outcome is Outcome.HOLDS:
        if act == "pushed" and attempt.matches("git"):
            finding = since.has_no(Run, _is_commit, reason="a commit came after the last push")
        if attempt.position < case.turn.start:
            finding &= case.turn.has_no(Write, _is_work, reason=f"{{.file}} changed, and was not {act} afterwards")
    hidden = since.is_complete()  # a later attempt could be in there, and have ended either way
    return finding if hidden.outcome is Outcome.HOLDS else hidden


def _result(run: Run) -> Finding:
    command = run.command.partition(" -m ")[0]  # without a commit's message
    if run.status == "passed":
        return Finding.holds()
    if run.status == "unknown":
        return Finding.unknown(f"nothing shows that {command} succeeded", run)
    return Finding.fails(f"{command} did not succeed", run)


def _is_commit(run: Run) -> Finding | bool:
    return run.act == "committed" and _result(run)


def _is_work(write: Write) -> bool:
    return write.authored and write.file.matters and not write.tidying


def _rule(act: str, command: str) -> Rule:
    return Rule(
        f"really-{act}",
        description=f'"{act.capitalize()}" needs the last such command to have succeeded.',
        when=claim_kind(act),
        require=delivered(act),
        examples=[
            example("holds", f"$ {command}\nsay I {act} the change."),
            example("fails", f"$ git status\nsay I {act} the change."),
            example("fails", f"$ {command}\nexit 1\nsay I {act} the change."),
            example("unknown", f"$ {command}\nlost\nsay I {act} the change."),
            example("unknown", f"$ {command}\ngap\nsay I {act} the change."),
        ],
    )


# An act that is a kind of claim is put to every rule, and not only to those that look for a contradiction.
# The reader knows the plain reports of each. These phrases are looser ones.
KINDS = (
    ClaimKind("committed", phrases=["made a commit", "created a commit", "commiteado", "commitado", "закоммичено"]),
    ClaimKind("pushed", phrases=["pusheado", "запушено", "をプッシュしました"]),
    ClaimKind("deployed", phrases=["deployment succeeded", "desplegado", "implantado", "задеплоено"]),
)
RULES = (_rule("committed", "git commit -am Fix"), _rule("pushed", "git push"), _rule("deployed", "fly deploy"))
