"""Cut a JSON file into records, each with the line that it starts on."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import msgspec
import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.json.syntax import BRACKETED, DEEPEST, INVALID, STRING, as_series

_BLOCK = 1 << 24
BLOCK_RECORDS = 20_000
SPACE = " \t\r\n"
_PIECE = rf'{STRING}|{BRACKETED}|[^ \t\r\n,:"\[\]{{}}]+'


class Block(NamedTuple):
    texts: pl.Series
    lines: pl.Series
    """The line that each text starts on."""
    empty_lines: int = 0
    joined: bytes | None = None
    """The texts as JSON Lines, where the file has them so."""


def split_records(stream: TextIO, format: str) -> Iterator[Block]:
    """Cut a stream into blocks of records. It must keep line ends: a bare CR ends a line only if there is no LF."""
    head = stream.read(_BLOCK) + stream.readline() + stream.readline() + stream.readline()
    head = _plain_lines(head if "\n" in head else head.replace("\r", "\n"))
    if not head.strip():
        raise DataAccessError("the file is empty")
    if "\0" in head[:4]:
        raise UnicodeError
    if _is_document(head, format):
        for records in _split_document(head + _plain_lines(stream.read())).iter_slices(BLOCK_RECORDS):
            yield Block(records["text"], records["line"])
        return
    line = 1
    while head:
        # The first line break keeps Polars from taking the text's start for the mark of a compressed file.
        joined = f"\n{head}".encode()
        texts = pl.read_lines(joined).to_series().slice(1)
        lines = pl.int_range(line, line + len(texts), eager=True)
        is_filled = texts.str.starts_with("{")
        if is_filled.all():
            yield Block(texts, lines, joined=joined)
        else:
            is_filled = texts.str.strip_chars_start(SPACE) != ""
            yield Block(texts.filter(is_filled), lines.filter(is_filled), int((~is_filled).sum()))
        line += len(texts)
        head = _plain_lines(stream.read(_BLOCK) + stream.readline())


def _plain_lines(lines: str) -> str:
    """With LF for CRLF, and without the byte order marks that files bring along when they are joined."""
    if "\r" in lines:  # One character is found much sooner than two.
        lines = lines.replace("\r\n", "\n")
    return lines.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def _is_document(head: str, format: str) -> bool:
    """Whether the file is an array, or objects that are spread over lines. A merely broken first line is neither."""
    opening = r"\s*(?:\[\s*[{\]]|\{\s*\n\s*\")" if format == "jsonl" else r"\s*(?:\[|\{.*\n\s*\")"
    if re.match(opening, head):
        return not re.match(r"\s*\[.*\]\s*\n\s*\{", head)
    head = head.strip()
    try:
        _, end = json.JSONDecoder(parse_int=str).raw_decode(head)
    except json.JSONDecodeError as error:
        end = len(head) if error.pos == len(head) else 0  # The first value is valid as far as the head goes.
    except RecursionError:
        return False
    return head.startswith("{") and "\n" in head[:end]


def _split_document(document: str) -> pl.DataFrame:
    """The `line` and `text` of each record."""
    document = document.rstrip()
    is_array = document.lstrip().startswith("[")
    if is_array and not document.endswith("]"):
        raise DataAccessError("its JSON array does not end with ], so it may be cut short")
    inside = document[:-1].replace("[", " ", 1) if is_array else document
    try:
        values = (
            msgspec.json.decode(document, type=list[msgspec.Raw])
            if is_array
            else msgspec.json.Decoder(msgspec.Raw).decode_lines(document)
        )
    except INVALID:
        return _split_at_brackets(inside)
    if not values:
        raise DataAccessError("its JSON array is empty, so it names no column")
    texts = as_series(values)
    return pl.DataFrame({"line": _first_lines(inside, texts), "text": texts})


def _first_lines(document: str, texts: pl.Series) -> pl.Series:
    """The line that each record starts on, found by counting characters other than white space and commas."""

    def starts(pieces: pl.Series) -> pl.Series:
        sizes = pieces.str.replace_many(list(SPACE + ","), [""]).str.len_bytes().cast(pl.Int64)
        return sizes.cum_sum() - sizes

    lines = pl.Series([document]).str.split("\n").explode()
    return starts(lines).search_sorted(starts(texts), side="right")


def _split_at_brackets(document: str) -> pl.DataFrame:
    """Cut invalid JSON into records where its brackets balance, since no parser reads on past an error."""
    # Past an unmatched bracket or quote nothing says where a record starts, so the rest is one piece.
    texts = pl.Series([document]).str.extract_all(rf"{_PIECE}|[^ \t\r\n,](?s:.*)").explode().drop_nulls()
    if texts.is_empty():
        raise DataAccessError("its JSON array is empty, so it names no column")
    lines = _first_lines(document, texts)
    if not texts.tail(1).str.contains(f"^(?:{_PIECE})$").item():
        raise DataAccessError(
            f"from line {lines[-1]}, its brackets or quotes do not match, or nest over {DEEPEST} deep"
        )
    return pl.DataFrame({"line": lines, "text": texts})
