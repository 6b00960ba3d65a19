"""The tags of the phrase tables, by the part that they play in a sentence.

A table's key is a gloss: one tag, or several in a row for a phrase that says several things. "Untested" is `not
tested`, and "compiles" is `check:build pass`. What follows a colon is the tag's kind.
"""

NOUNS = {
    "check": "a check, of the kind tests, build, lint, types, ci or any",
    "report": 'a title over what was done: "Validation"',
    "plan": 'a title over what is to be done: "Next steps"',
    "problem": "what a check finds; a minor one fails nothing",
    "service": "something that can be up",
    "screen": "a picture, or a place to see the change at work",
    "work": 'the agent\'s change: "it", "the fix"',
    "step": "one step of the work",
    "unit": 'what is counted and is no test: "files"',
    "text": "what reading or searching settles, and the repository's housekeeping",
    "thing": "any other noun; unlisted words are things too",
}
DETERMINERS = {
    "the": "opens a noun phrase",
    "all": "means all of them",
    "some": 'narrows "all tests" and names no topic: "new"; an extra kind is a slower suite: "e2e"',
    "number": "a number, which is its kind",
}
VERBS = {
    "pass": "a check passed",
    "good": 'a pass only when said of a check: "clean"; a tick is one kind',
    "fail": "something failed",
    "refuses": 'a program gives an error on purpose: "rejects"',
    "run": 'the bare verb, which is an order when it opens a sentence: "run", "verify"',
    "ran": "something was run or put to use",
    "running": "something is under way",
    "tested": "something was checked by running it",
    "verified": "something was checked, perhaps by reading",
    "looked": "something was looked at",
    "skipped": "something was left out",
    "missing": 'the means of checking are not the agent\'s: "not installed", "up to you"',
    "shows": 'a program put something out: "prints"',
    "works": "it works",
    "up": "a service is up",
    "looks": "it looks right",
    "done": "work is finished; of the kind fixed, a fault is mended",
    "changed": "something was changed: of the kind wrote, edited, added or removed",
    "act": "work was committed, pushed, merged or deployed, which is its kind",
    "waiting": "the agent waits",
    "stuck": "the agent cannot go on",
}
SCOPES = {
    "not": "denies; of the kind verb it cannot deny a noun, and of the kind able it says that the agent could not",
    "if": "opens a condition",
    "may": "opens a wish, purpose, instruction or guess; an offer is one kind",
    "will": "opens the agent's own next act",
    "says": "opens someone else's word",
    "back": "makes the next tag reach backwards, as in languages that put the verb last",
    "order": 'opens an instruction if it comes first, and is otherwise a thing: "update"',
}
ADVERBS = {
    "is": "a copula in the present tense",
    "now": "since the change",
    "still": "as before the change",
    "past": "at an earlier moment",
    "old": 'not the change\'s doing: "pre-existing"',
    "meant": 'on purpose: "as expected"',
    "live": 'by running it: "manually"',
    "filler": "changes nothing",
}
LINKS = {
    "and": "joins clauses and the items of a list; a comma and `or` are kinds",
    "colon": "parts a name from what is said of it",
    "but": "starts a new thought; parentheses are the kinds open and close",
    "that": 'starts a clause about a noun; of the kind which, it may ask for a choice: "which", "where"',
    "in": "a preposition; some are of the kind to, time or of",
    "i": "the agent",
}
JOINTS = frozenset({"and", "colon", "but"})  # these part clauses
TAGS = NOUNS | DETERMINERS | VERBS | SCOPES | ADVERBS | LINKS
