"""Draw typed SQL."""

import re
from typing import NamedTuple

from tests.differential.forms import CONSTANTS, FAMILIES, UNIONS
from tests.differential.frames import POOLS, columns_of


class Form(NamedTuple):
    text: str
    word: str
    family: str
    kind: str


class Drawn(NamedTuple):
    text: str
    rough: bool = False
    departs: bool = False
    simple: bool = True
    """One form over columns and constants, so that where plain Spark raises, the whole is NULL."""


FORMS = [
    Form(text, word, family, kind)
    for family, module in FAMILIES.items()
    for kind in ("FORMS", "ROUGH", "DEPARTURES")
    for word, texts in getattr(module, kind, {}).items()
    for text in texts
]
# A form of the word "top", such as a window or an aggregate, is never part of another.
_PARTS = {word: [form for form in FORMS if form.word == word and form.kind != "ROUGH"] for word in POOLS}


def draw(random, form, depth):
    """Fill a form's holes, with other forms down to `depth`."""
    used = [form]

    def fill(text, depth):
        return re.sub(r"\{([a-z]+(?:_[12])?|[^{}]*\|[^{}]*)\}", lambda hole: choose(hole[1], depth), text)

    def choose(hole, depth):
        if "|" in hole or "_" in hole:
            return random.choice(hole.split("|"))
        word = random.choice(UNIONS.get(hole, [hole]))
        if depth and _PARTS[word] and random.random() < 0.6:
            used.append(random.choice(_PARTS[word]))
            return fill(used[-1].text, depth - 1)
        return random.choice(CONSTANTS[word] if word in CONSTANTS and random.random() < 0.2 else columns_of(word))

    text = fill(form.text, depth)
    return Drawn(
        text, form.kind == "ROUGH", any(each.kind == "DEPARTURES" for each in used), len(used) == 1 and "->" not in text
    )
