"""The words and the prefixes that negate."""

# Of many languages at once. One counts for a model only if the training text bears it out.
NEGATORS = frozenset(
    """
    not no never cannot without nor neither none nothing nobody 't n't
    ne n' sans aucun aucune non ni nunca sin ningún ninguna não sem nenhum nenhuma mai senza nessun nessuna nu fără
    nicht kein keine keinen keinem keiner keines nichts nie niemals niemand ohne niet geen nooit zonder
    inte ingen inga inget aldrig utan ikke ikkje uden uten ekki ei eivät älä ilman nem nincs değil yok değildir
    není bez nije nav δεν μην χωρίς не ни нет без ні немає няма لا لم لن ليس לא אין नहीं tidak bukan tanpa jangan
    không ไม่ 不 没 没有 沒有 无法 無法 ない ませ
    """.split()  # noqa: SIM905
)
_PREFIXES = "un", "in", "im", "il", "ir", "non", "dis", "des", "dé", "on", "ne", "nie", "epä", "не", "без"
_STEM = 4  # letters


def is_listed(word: str) -> bool:
    """Whether it negates in some language."""
    return plain_form(word) in NEGATORS


def plain_form(word: str) -> str:
    word = word.lower().replace("’", "'")
    return "n't" if word.endswith("n't") else word


def may_be_opposites(word: str, other: str) -> bool:
    """Of two that are spelt much alike, as `keinen` and `einen` or `unhappy` and `happy` are."""
    return is_listed(word) != is_listed(other) or _negates(word, other) or _negates(other, word)


def _negates(word: str, base: str) -> bool:
    if not word.startswith(_PREFIXES) or len(base) < _STEM:
        return False
    return any(word.startswith(prefix + base[:_STEM]) and not base.startswith(prefix) for prefix in _PREFIXES)
