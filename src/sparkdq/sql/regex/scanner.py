"""Read the parts of a Java pattern that stand for one character: literals, escapes and classes."""

from __future__ import annotations

import re
import sys
import unicodedata
from functools import cache
from typing import NoReturn

from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql.regex import properties
from sparkdq.sql.regex.charset import LINE_TERMINATORS, CharSet, any_case, intersection, one_of, span, union

MAX_LENGTH = 100_000
MAX_NESTING = 50
_CONTROLS = {"a": 7, "e": 27, "f": 12, "n": 10, "r": 13, "t": 9}
_HEX = "0123456789ABCDEFabcdef"


def shown(pattern: str) -> str:
    text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in pattern[:80])
    return f'regular expression "{text}{"..." if len(pattern) > 80 else ""}"'


class Scanner:
    def __init__(self, pattern: str) -> None:
        if len(pattern) > MAX_LENGTH:
            raise InvalidSQLExpressionError(f"{shown(pattern)} is longer than the limit of {MAX_LENGTH:,} characters.")
        self.pattern = pattern
        self.text, self.origins = _unquote(pattern)
        self.at = self.depth = 0
        self.flags: set[str] = set()
        self.unsupported: str | None = None

    def fail(self, cause: str) -> NoReturn:
        position = self.origins[min(max(self.at, 1), len(self.origins)) - 1] + 1
        raise InvalidSQLExpressionError(f"{shown(self.pattern)} is invalid at character {position}: {cause}.")

    def refuse(self, construct: str) -> CharSet:
        """Note what only Java can run, and give a stand-in so that the rest is still validated."""
        self.unsupported = self.unsupported or construct
        return one_of("?")

    def nest(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"it is nested more than {MAX_NESTING} deep")

    def raw(self, ahead: int = 0) -> str:
        return self.text[self.at + ahead : self.at + ahead + 1]

    def peek(self) -> str:
        """The next character, past any blanks and comments under the flag x. Empty at the end."""
        while "x" in self.flags and self.raw() and self.raw() in " \t\n\v\f\r#":
            comment = self.raw() == "#"
            self.at += 1
            while comment and self.raw() not in ("\0\n" if "d" in self.flags else "\0" + LINE_TERMINATORS):
                self.at += 1
        return self.raw()

    def take(self, wanted: str) -> str:
        """Consume and return the next character if it is one of those wanted."""
        found = self.peek() if self.peek() in wanted else ""
        self.at += len(found)
        return found

    def take_run(self, wanted: str, most: int = MAX_LENGTH) -> str:
        run = ""
        while len(run) < most and (found := self.take(wanted)):
            run += found
        return run

    def read(self, cause_at_end: str, *, raw: bool = False) -> str:
        found = (self.raw() if raw else self.peek()) or self.fail(cause_at_end)
        self.at += 1
        return found

    def literal(self, low: int, high: int | None = None) -> CharSet:
        last = low if high is None else high
        if 0xD800 <= low <= 0xDFFF or 0xD800 <= last <= 0xDFFF:
            return self.refuse("half of a surrogate pair")
        if "i" not in self.flags or (high is None and low == ord("ß")):
            return span(low, last)
        return any_case(low, last, unicode="u" in self.flags, as_range=high is not None)

    def escape(self, *, in_range: bool = False) -> int | CharSet:
        """What follows a backslash: a code point or a set."""
        letter = self.read("it ends in a backslash", raw=True)
        if not (letter.isascii() and letter.isalnum()):
            return ord(letter)
        if letter == "v" and in_range:
            return ord("\v")
        if letter.lower() in (*properties.SHORTHANDS, "p"):
            meanings = properties.SHORTHANDS.get(letter.lower())
            members = _defined(meanings["U" in self.flags]) if meanings else self._property()
            return ~members if letter.isupper() else members
        match letter:
            case "0":
                digits = self.take_run("01234567", 2) or self.fail(r"\0 needs octal digits")
                return int(digits + (self.take("01234567") if digits[0] < "4" else ""), 8)
            case "c":
                return ord(self.read(r"\c needs a character")) ^ 64
            case "u":
                return self._utf16()
            case "x" if self.take("{"):
                code = int(self.take_run(_HEX) or "-1", 16)
                return code if self.take("}") and 0 <= code <= sys.maxunicode else self.fail("bad code point")
            case "x":
                return self._hexadecimal(2)
            case "N" if self.take("{"):
                name = self._until_brace()
                try:
                    return ord(unicodedata.lookup(name))
                except (KeyError, TypeError, UnicodeError):
                    self.refuse("a character name that is not Unicode's")
                    return sys.maxunicode if in_range and self.raw() != "-" else 0
        return _CONTROLS.get(letter) or self.fail(f"\\{letter} has no meaning here")

    def _hexadecimal(self, length: int) -> int:
        digits = self.take_run(_HEX, length)
        return int(digits, 16) if len(digits) == length else self.fail(f"expected {length} hexadecimal digits")

    def _utf16(self) -> int:
        first, after = self._hexadecimal(4), self.at
        if 0xD800 <= first < 0xDC00 and self.take("\\") and self.take("u"):
            second = self._hexadecimal(4)
            if 0xDC00 <= second <= 0xDFFF:
                return 0x10000 + (first - 0xD800) * 0x400 + second - 0xDC00
        self.at = after
        return first

    def _until_brace(self) -> str:
        self.peek()
        start = self.at
        while self.read('"{" is never closed') != "}":
            pass
        return self.text[start : self.at - 1]

    def _property(self) -> CharSet:
        name = self._until_brace() if self.take("{") else self.read(r"\p needs a name")
        ignore_case = "i" in self.flags
        found = properties.definition(name, ignore_case=ignore_case, unicode="U" in self.flags)
        if found is not None:
            return _defined(found, ignore_case) if isinstance(found, str) else found
        if not properties.java_may_know(name):
            self.fail(f"no character property is named {name[:40]!r}")
        return self.refuse(f"the character property {name[:40]!r}")

    def bracket(self) -> CharSet:
        """What follows a `[`."""
        outer = self.depth
        self.nest()
        negated = self.raw() == "^" and self.take("^")
        operands: list[list[CharSet]] = [[]]
        while not ((len(operands) > 1 or operands[0]) and self.take("]")):
            if self.take("["):
                operands[-1].append(self.bracket())
            elif self.peek() == "&" and (len(operands) > 1 or "x" in self.flags) and self.raw(1) != "&":
                self.refuse('a single "&" in a class, after "&&" or under the flag x')
                if "x" in self.flags and self.raw(1) in " \t\n\v\f\r#":
                    self.at += 1  # Java drops it, and takes even a bracket after the blank literally.
                operands[-1].append(self._member())
            elif self.peek() == self.raw(1) == "&":
                self.at += 2
                self.nest()
                if not any(operands) and self.peek() == "&":
                    self.fail('"&&" has nothing to intersect')
                if len(operands) > 1 and len(operands[-1]) > 1:
                    self.refuse('several members between two "&&"')  # Java groups them in its own way.
                operands.append([])
            else:
                operands[-1].append(self._member())
        self.depth = outer
        if not any(operands):
            self.fail('"&&" has nothing to intersect')
        if not all(operands):
            return self.refuse('"&&" with an empty side')
        members = intersection([union(operand) for operand in operands])
        return ~members if negated else members

    def _member(self) -> CharSet:
        first = self.read('"[" is never closed')
        low = self.escape(in_range=self.raw(1) == "-") if first == "\\" else ord(first)
        if isinstance(low, CharSet):
            return low
        if self.peek() != "-" or self.raw(1) in ("[", "]"):
            return self.literal(low)
        self.at += 1
        last = self.read('"[" is never closed')
        high = self.escape(in_range=True) if last == "\\" else ord(last)
        if isinstance(high, CharSet) or high < low:
            self.fail("a range must run from a character up to another")
        return self.literal(low, high)


@cache
def _defined(java_class: str, ignore_case: bool = False) -> CharSet:
    scanner = Scanner(java_class[1:])
    # Letter case reaches a named class only through the properties that are about case.
    scanner.flags = {"i"} if ignore_case and "case}" in java_class else set()
    return scanner.bracket()


def _unquote(pattern: str) -> tuple[str, list[int]]:
    r"""Turn each `\Q...\E` into escapes. Also gives every character's place in the pattern."""
    pieces = list(pattern)
    for found in re.finditer(r"(?s)\\Q(.*?)(?:\\E|\Z)|\\.", pattern):
        if found[1] is not None:
            quoted = [each if each.isalnum() or not each.isascii() else "\\" + each for each in found[1]]
            if quoted and quoted[0] in "0123456789":  # It must not extend an escape before the quote.
                quoted[0] = r"\x3" + quoted[0]
            pieces[found.start() : found.end()] = ["", "", *quoted, "", ""][: len(found[0])]
    return "".join(pieces), [place for place, piece in enumerate(pieces) for _ in piece]
