"""Each format, read the slow way, with well-formed values to damage."""

import ipaddress
import string

_ALPHANUMERIC = string.ascii_letters + string.digits


def _made_of(text, characters, least=1, most=1000):
    return least <= len(text) <= most and all(each in characters for each in text)


def _parses(kind):
    def accepts(text):
        try:
            kind(text)
        except ValueError:
            return False
        return "%" not in text

    return accepts


def _uuid(text):
    parts = text.split("-")
    return [len(part) for part in parts] == [8, 4, 4, 4, 12] and _made_of("".join(parts), string.hexdigits)


def _luhn(text):
    if not _made_of(text, string.digits, 2, 36):
        return False
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(text))) % 10 == 0


def _iban(text):
    if not (_made_of(text[:2], string.ascii_uppercase) and _made_of(text[2:4], string.digits)):
        return False
    words = text.split(" ")
    if "" in words or not _made_of(text := "".join(words), string.ascii_uppercase + string.digits, 15, 34):
        return False
    return int("".join(str(int(each, 36)) for each in text[4:] + text[:4])) % 97 == 1


def _e164(text):
    return text[:1] == "+" and _made_of(text[1:], string.digits, 7, 15) and text[1] != "0"


def _is_label(text):
    return _made_of(text, _ALPHANUMERIC + "-", most=63) and "-" not in (text[0], text[-1])


def _email(text):
    local, _, domain = text.partition("@")
    atoms = all(_made_of(atom, _ALPHANUMERIC + "!#$%&'*+/=?^_`{|}~-") for atom in local.split("."))
    *labels, top = domain.split(".")
    # No top-level domain is one character long, or starts with a digit.
    return atoms and bool(labels) and all(map(_is_label, [*labels, top])) and len(top) > 1 and top[0].isalpha()


def _url(text):
    return URLS[text]


# The standards leave room to differ on these, so only clear cases are drawn, and they are not damaged.
URLS = {
    **dict.fromkeys(["https://example.com", "http://a.example.org:8080/x/y?z=1#top", "https://10.0.0.1/"], True),
    **dict.fromkeys(["", "example.com", "https://", "https:/example.com", "https://exa mple.com"], False),
    **dict.fromkeys(["://example.com", " https://example.com", "https://example.com\n", "http://a.org:x"], False),
}
_COUNTRIES, _CURRENCIES = ["DE", "NO", "GB", "SS", "AX"], ["EUR", "USD", "JPY", "CHF"]

ACCEPTS = {
    "email": _email,
    "url": _url,
    "uuid": _uuid,
    "ipv4": _parses(ipaddress.IPv4Address),
    "ipv6": _parses(ipaddress.IPv6Address),
    "iban": _iban,
    "luhn": _luhn,
    "e164": _e164,
    "country": _COUNTRIES.__contains__,
    "currency": _CURRENCIES.__contains__,
}
_LISTED = {
    "url": list(URLS),
    "country": [*_COUNTRIES, "UK", "ZZ", "DEU", "D", "", "DE ", "DE\n", "de"],
    "currency": [*_CURRENCIES, "EURO", "EU", "ABC", "", " EUR", "EUR\n", "eur"],
}
_WELL_FORMED = {
    "email": ["ann@example.com", "a.b+c@mail.example.org", "o'neil_1@a-b.example"],
    "uuid": ["123e4567-e89b-12d3-a456-426614174000", "00000000-0000-0000-0000-00000000ABCD"],
    "ipv4": ["0.0.0.0", "255.255.255.255", "192.168.1.25", "10.20.199.249"],
    "ipv6": [
        *("::", "::1", "1::", "2001:db8::8a2e:370:7334", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7::", "::2:3:4:5:6:7:8"),
        *("::ffff:192.0.2.1", "1:2:3:4:5:6:1.2.3.4", "1:2:3:4:5::1.2.3.4", "FE80::a:0:B"),
    ],
    "iban": ["DE89370400440532013000", "GB82WEST12345698765432", "NO9386011117947", "FR1420041010050500013M02606"],
    "luhn": ["79927398713", "4111111111111111", "378282246310005", "6011000990139424", "0000000000"],
    "e164": ["+6834002", "+14155552671", "+442071838750", "+123456789012345"],
}
_SLIPS = "0011225699aAfFg::..-@+ \n٣"


def near_valid(random, format):
    """A well-formed value after a few slips of the hand, or none."""
    if format in _LISTED:
        return random.choice(_LISTED[format])
    text = random.choice(_WELL_FORMED[format])
    for _ in range(random.choice([0, 1, 1, 1, 2])):
        at = random.randrange(len(text) + 1)
        head, pair, tail, slip = text[:at], text[at : at + 2], text[at + 2 :], random.choice(_SLIPS)
        text = head + random.choice([pair[1:], pair[::-1], pair * 2, slip + pair, slip + pair[1:]]) + tail
    return text
