"""Drawn JSON, and a strict judge of it."""

import json

_SCALARS = [
    *("0", "-0", "12", "-7", "1.5", "1.10", "-0.0", "1e3", "2.5E-7", "0.0001", "12345678.5", "1e999", "-1e999"),
    *("123456789012345678901234567890", "0.1234567890123456789012", "true", "false", "null", "null"),
    *('""', '"a"', '"1.10"', '"null"', '"[1, {"', '"é😀"', r'"\"a\":"', r'"\\"', r'"\\u0041\/\n"', '"\x7f\u2028"'),
    *(r'"\u00e9\u001f\u000A\u0022\u005c\u0000"', r'"\ud83d\ude00"', r'"\ud800"', r'"\udc00x"', r'"\ud800x"'),
]
_KEYS = ['"a"', '"a"', '"a"', '"b"', '"b"', '"0"', '""', r'"\u0061"', '"a b"', '"é😀"', r'"x\"a"']
_SLIPS = '""\\[]{},,::\'01-+.eEu \n\t\x0b\x00\xa0\ufeffN/'


def draw_json(random, depth=3):
    def padded(text):
        return random.choice(["", "", "", " ", "\n\t"]) + text + random.choice(["", "", "", " ", "\r"])

    kind = random.choice("s[{{"[depth == 3 :]) if depth else "s"
    if kind == "s":
        return padded(random.choice(_SCALARS))
    values = [draw_json(random, depth - 1) for _ in range(random.randrange(4))]
    if kind == "[":
        return padded(f"[{','.join(values)}]")
    return padded("{" + ",".join(f"{padded(random.choice(_KEYS))}:{value}" for value in values) + "}")


def with_a_slip(random, text):
    at = random.randrange(len(text) + 1)
    return text[:at] + random.choice(["", random.choice(_SLIPS)]) + text[at + random.randrange(2) :]


def is_json(text):
    try:
        json.loads(text, parse_constant=int)
    except ValueError:
        return False
    return True
