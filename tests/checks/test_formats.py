import ipaddress
import random
from string import ascii_uppercase, digits

import pytest

from tests.support.engines import check
from tests.support.json_texts import draw_json, is_json, with_a_slip

UUID = "123e4567-e89b-12d3-a456-426614174000"
CASES = {
    "email": (
        ["a@example.com", "o'hara.b+tag@mail.example.co.uk", "a" * 64 + "@example.xn--p1ai"],
        ["a@example", "a..b@example.com", ".a@example.com", "a@-example.com", "a@b@example.com", "a" * 65 + "@b.org"],
    ),
    "url": (
        ["https://example.com", "HTTP://u:p@localhost:65535/ü?q=1#f", "ftp://192.0.2.1/", "s3://[2001:db8::1]:80"],
        ["example.com", "http://", "http://a..com", "http://a.com/a b", "http://a.com:65536", "http://999.0.2.1"],
    ),
    "uuid": ([UUID, UUID.upper()], [UUID[:-1], UUID.replace("-", ""), UUID.replace("e", "g")]),
    "ipv4": (["0.0.0.0", "255.255.255.255"], ["256.0.0.1", "1.2.3", "01.2.3.4", "1.2.3.4.5"]),
    "ipv6": (["::", "2001:DB8::1", "::ffff:192.0.2.1"], [":::", "1::2::3", "fe80::1%eth0", "1:2:3:4:5:6:7"]),
    "iban": (
        ["DE89370400440532013000", "GB82 WEST 1234 5698 7654 32", "MT84MALT011000012345MTLCAST001S"],
        ["DE88370400440532013000", "de89370400440532013000", "GB82  WEST12345698765432", "DE89"],
    ),
    "luhn": (["4111111111111111", "79927398713"], ["4111111111111112", "4111 1111 1111 1111", "0", "+18", "١٨"]),
    "e164": (["+14155550100"], ["14155550100", "+04155550100", "+1 415 555 0100", "+1234567890123456", "+12"]),
    "country": (["DE", "NA", "GB"], ["UK", "de", "DEU"]),
    "currency": (["EUR", "XCG"], ["DEM", "eur", "EU"]),
}


def malformed(engine, format, values):
    return [
        values[row] for row in engine.failing("v string", values, c=check("format", columns=["v"], format=format))["c"]
    ]


@pytest.mark.parametrize("format", CASES)
def test_the_whole_value_must_be_well_formed(engine, format):
    good, bad = CASES[format]
    long = [start + unit * 20_000 + " " for start in ("", "a@", "http://") for unit in ("a.", "1", "1:", "a-")]
    bad = [*bad, "", good[0] + "\n", " " + good[0], good[0] + " ", *long]
    assert malformed(engine, format, [None, *good, *bad]) == bad


def test_check_digits_are_right_at_every_length(engine):
    def luhn(text):
        return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(text[::-1])) % 10 == 0

    def iban(text):
        return int("".join(str(int(char, 36)) for char in text[4:] + text[:4])) % 97 == 1

    draw = random.Random(0).choices
    stems = ["".join(draw(digits, k=length)) for length in range(1, 36)] + ["9" * 35]
    cards = [stem + last for stem in stems for last in digits]
    assert malformed(engine, "luhn", cards) == [card for card in cards if not luhn(card)]
    stems = ["".join(draw(digits + ascii_uppercase, k=length)) for length in range(11, 31)] + ["Z" * 30, "9" * 30]
    accounts = [f"FR{number:02}{stem}" for stem in stems for number in range(2, 99)]
    assert malformed(engine, "iban", accounts) == [account for account in accounts if not iban(account)]


def test_ipv6_agrees_with_the_standard_library(engine):
    def is_valid(text):
        try:
            return bool(ipaddress.IPv6Address(text))
        except ValueError:
            return False

    runs = [":".join(["a1"] * count) for count in range(10)]
    ends = [*runs, *(f"{run}:192.0.2.1".lstrip(":") for run in runs)]
    values = [*ends, *(f"{start}::{end}" for start in runs for end in ends)]
    assert malformed(engine, "ipv6", values) == [value for value in values if not is_valid(value)]


def test_json_is_one_strict_value_of_any_size_and_at_most_127_levels(engine):
    good = [None, "null", " 1\n", '"a"', "1e999", r'"\ud800"', '{"a":1,"a":2}', "9" * 5000, "[" * 127 + "]" * 127]
    good += ['{"' + r"k\n" * 60_000 + '":1}', "[" + '["]["],' * 20_000 + "0]", '{"a":' * 127 + "null" + "}" * 127]
    bad = ["", " ", "NaN", "Infinity", "'a'", "{a:1}", "{1:2}", "{null:2}", "[1,]", "01", "1.", "+1", "True", '"\t"']
    bad += ["1 2", "1,0", "1,0]", "{} x", "[1]]", "[1}", "1 //", r'"\x"', "\ufeff1", "truefalse", '"' + r"\"" * 50_000]
    bad += ["[" * 128 + "]" * 128, '{"a":' * 128 + "1" + "}" * 128, "[" * 50_000 + "]" * 50_000]
    assert malformed(engine, "json", [*good, *bad]) == bad


def test_json_agrees_with_the_standard_library(engine):
    dice = random.Random(0)
    texts = [with_a_slip(dice, draw_json(dice, dice.randrange(4))) for _ in range(5000)]
    assert malformed(engine, "json", texts) == [text for text in texts if not is_json(text)]
