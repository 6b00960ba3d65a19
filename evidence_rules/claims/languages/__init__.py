"""The phrase tables, one a language: their tags, and the signs that tell which table a text needs.

A table maps a gloss to the phrases that mean it. A gloss is one tag, or several in a row for a phrase that says several
things. "Untested" is `not tested`, and "compiles" is `check:build pass`. What follows a colon is the tag's kind. To add
a language, write its table and give its signs here.
"""

from collections.abc import Mapping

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

UNSPACED = frozenset({"zh", "ja", "ko"})
# In these, what describes a noun mostly follows it: "pruebas del módulo".
NOUN_FIRST = frozenset({"es", "fr", "id", "it", "pl", "pt", "ru", "uk", "vi"})

# Common words of each language that uses the Latin alphabet.
_SIGN_WORDS = {
    "en": "the and is are to of with that this it for not was have now all",
    "es": """el los las del una está están que y he se por con para ya todas todos pruebas pasan listo hecho corregido
        ahora pero sin errores cambios voy compila ejecutado probado funciona correctamente pude aún arreglado
        quieres prueba pasa pasaron falla fallan ningún compilación verificado""",
    "pt": """os da das dos uma está estão que não foi foram para já todas todos testes passam passaram passando pronto
        feito corrigido corrigi agora mas sem erros vou você também ainda funciona testei rodei concluído sucesso em
        teste passou falhou falham erro nenhum nenhuma meu ao""",
    "fr": """le les des du une est sont que et pas j'ai je tous pour avec dans sans passent réussi réussis terminé
        corrigé c'est n'ai vous testé testée maintenant aucune erreurs été fait fonctionne voilà réussie mais vais
        passe échoue échouent erreur aucun au vert""",
    "de": """der das und ist sind nicht ich habe alle wurde wurden mit für auf ein eine keine bestanden erfolgreich
        fertig erledigt behoben jetzt noch laufen läuft fehler bitte grün funktioniert getestet sauber ungetestet
        schlagen fehl fehlgeschlagen kein ohne durch kompiliert""",
    "it": """il gli della delle che è sono ho ma tutti passano corretto eseguito eseguire testato ancora errori
        modifica potuto stato stati nessun superati aggiunto aggiornato falliscono anche perché""",
    "nl": """het een niet ik heb zijn maar alle geen getest slagen geslaagd opgelost aangepast uitgevoerd nog voor
        wijziging falen toegevoegd fouten kon""",
    "pl": "nie się jest są ale testy testów wszystkie przechodzą oraz że błędów zostały jeszcze nadal gotowe",
    "tr": "ve bir bu için ama ancak tüm testler testleri geçiyor geçti başarılı edilmedi etmedim henüz hata yok",
    "vi": "đã và các không chưa tôi được chạy nhưng lỗi đều sửa",
    "id": "saya sudah telah belum tidak yang dan semua tetapi dengan untuk lulus berhasil gagal diuji masih tes",
}
_SIGNS = {language: frozenset(words.split()) for language, words in _SIGN_WORDS.items()}
# Letters that one language has and its neighbours lack.
_SIGN_LETTERS = {
    "es": "ñ", "pt": "ãõ", "fr": "èùœ", "de": "äöß", "pl": "ąęłśżź", "tr": "ğış", "vi": "đơưạảếệị",
    "ja": "検証済実変対応",
}  # fmt: skip
_UKRAINIAN = frozenset({*"іїєґ", "тести", "що", "але"})
_FOREIGN = frozenset().union(*(signs for language, signs in _SIGNS.items() if language != "en"))
# A script's first and last letter, and its weight. Japanese mixes kana with many Chinese characters.
_SCRIPTS = {"ru": ("а", "я", 1), "ja": ("ぁ", "ヶ", 4), "zh": ("一", "鿿", 1), "ko": ("가", "힣", 2)}
_PARTING = frozenset("’—–…¡¿\ufeff\ufe0f“”„«»→✅✓✔☑🟢❌✗✘🔴")
_ASCII = bytes(range(128))
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("'") else 32 for byte in range(256))


def plain_words(text: str) -> list[str]:
    """The lower-case words and the ticks of a text, found quickly and roughly."""
    if not text.isascii():
        for sign in _PARTING & _beyond_ascii(text):
            text = text.replace(sign, "'" if sign == "’" else f" {sign} ")
    return text.lower().encode(errors="replace").translate(_SPACES).decode().split()


def language_of(text: str, words: list[str]) -> str:
    """The language that a text and its `plain_words` show most signs of, and English for want of any."""
    letters = [] if text.isascii() else [sign for sign in _beyond_ascii(text) if sign.isalpha()]
    if not letters and _FOREIGN.isdisjoint(words):
        return "en"
    distinct = set(words)
    scores = {language: len(signs & distinct) for language, signs in _SIGNS.items()}
    if letters:
        for language, (first, last, weight) in _SCRIPTS.items():
            if found := sum(first <= letter <= last for letter in letters):
                scores |= {"en": 0, language: weight * found}  # English is read in any case
        for language, signs in _SIGN_LETTERS.items():
            scores[language] = scores.get(language, 0) + 2 * len(set(signs).intersection(letters))
    best = max(scores, key=scores.__getitem__)
    return "uk" if best == "ru" and not _UKRAINIAN.isdisjoint([*letters, *words]) else best


def _beyond_ascii(text: str) -> set[str]:
    return set(text.encode(errors="replace").translate(None, _ASCII).decode())


def table(name: str) -> Mapping[str, str]:
    phrases: Mapping[str, str] = __import__(f"{__name__}.{name}", fromlist=["PHRASES"]).PHRASES
    return phrases
