from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from sparkdq.core import Severity
from sparkdq.reports import Cause, TopValue

# Each with how it reads, if that differs.
TEXTS = {
    **dict.fromkeys(["<script>x</script>", "]]> &amp;", "</details><!--", "a|b", r"a\|b\\|", "end\\", "**b** $x$"]),
    **dict.fromkeys(["`", "`` a ```", "~~~", " padded ", "@name #1 :x:", "![](http://a.test/b)", "www.a.test", "é名"]),
    "a\n\n# b\r\n```": r"a\n\n# b\r\n```",
    "\0\x1b\ufffe\u202e\ud800": r"\x00\x1b\ufffe\u202e\ud800",
}
PASSED = {"status": "passed", "failed_rows": 0}
WARNED = {"severity": Severity.WARNING}


@pytest.fixture
def saved(tmp_path):
    def saved(report, extension):
        report.save(tmp_path / f"report.{extension}")
        return (tmp_path / f"report.{extension}").read_bytes()

    return saved


def tokens_of(markdown):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.decode())
    return [token for block in blocks for token in block.children or [block]]


def contents(tokens, *kinds):
    return [token.content for token in tokens if token.type in kinds]


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_users_text_stays_text(report_of, saved, text):
    def report_with(text):
        check = dict.fromkeys(["check_id", "check", "expectation", "description"], text)
        check |= {"samples": [{text: text}], "top_values": [TopValue({text: text}, 2)], "metrics": {text: text}}
        check |= {"causes": [Cause(text, 2, 1)] * 2}
        source = {"path": text, "format": "excel", "sheet": text}
        return replace(report_of(check, check | PASSED, check | {"where": text}), name=text, source=source)

    shown = TEXTS[text] or text
    tokens, plain = (tokens_of(saved(report_with(each), "md")) for each in (text, "plain"))
    assert [token.type for token in tokens] == [token.type for token in plain]
    # GitHub finds mentions and addresses in any text but code.
    assert contents(tokens, "text", "html_block") == contents(plain, "text", "html_block")
    assert contents(tokens, "code_inline").count(shown) == contents(plain, "code_inline").count("plain") == 10
    assert f"e.g. {shown}=" in contents(tokens, "fence")[0]

    case = ElementTree.fromstring(saved(report_with(text), "xml")).find(".//testcase")
    assert case.get("name") == case.get("classname") == case[0].get("type") == shown
    assert f"e.g. {shown}=" in case[0].text


@pytest.mark.parametrize("extension", ["md", "xml"])
def test_rows_values_appear_only_with_samples(report_of, saved, extension):
    groups = [{"group": {"shop": "secret"}, "rows": 2, "metrics": {}}]
    metrics = {"groups": 2, "failed_groups": 1, "first_failed_groups": groups}
    report = report_of(
        {"samples": [{"a": "secret"}], "top_values": [TopValue({"a": "secret"}, 2)]},
        {"kind": "aggregate", "group_by": ["shop"], "metrics": metrics},
    )
    assert saved(replace(report, sample_limit=2), extension).count(b"secret") == 3
    assert b"secret" not in saved(replace(report, sample_limit=2).without_samples(), extension)


@pytest.mark.parametrize("filler", ["x", "😀|`" * 400], ids=["short", "long"])
def test_markdown_fits_a_comment_with_the_worst_first_and_counts_what_it_leaves_out(report_of, saved, filler):
    check = {"check_id": filler, "expectation": filler, "samples": [{filler: n} for n in range(50)]}
    report = report_of(*[check | PASSED, check | WARNED] * 600, {"check_id": "worst"})
    markdown = saved(replace(report, name=filler * 99), "md")
    assert len(markdown) < 65_536
    tokens = tokens_of(markdown)
    assert contents(tokens, "code_inline")[1] == "worst"
    left_out = [int(text.split()[1]) for text in contents(tokens, "text") if text.startswith("And ")]
    rows = sum(token.type == "tr_open" for token in tokens) - 2
    assert rows + len(contents(tokens, "fence")) + sum(left_out) == 1201 + 600


@pytest.mark.parametrize(
    ("checks", "rows", "settings", "marks"),
    [
        ([{}, PASSED, WARNED], 3, {}, ["failure", None, "skipped"]),
        ([WARNED, {"status": "tolerated"}], 3, {}, ["skipped", "system-out"]),
        ([WARNED], 3, {"fail_levels": list(Severity)}, ["failure"]),
        ([{}], 3, {"fail_levels": []}, ["skipped"]),
        ([PASSED | {"checked_rows": 0}], 0, {}, ["skipped", "failure"]),
        ([PASSED | {"checked_rows": 0}], 0, {"allow_empty": True}, ["skipped"]),
        ([{"checked_rows": 0, "failed_rows": 0}], 0, {"allow_empty": True}, ["failure"]),
    ],
)
def test_a_failure_shows_exactly_when_the_gate_is_closed(report_of, saved, checks, rows, settings, marks):
    report = replace(report_of(*checks, rows=rows, failed=0), **settings)
    (suite,) = root = ElementTree.fromstring(saved(report, "xml"))
    assert [case[0].tag if len(case) else None for case in suite.iter("testcase")] == marks
    assert ("failure" in marks) != report.passed
    assert root.get("failures") == suite.get("failures") == str(marks.count("failure"))
    assert (suite.get("tests"), suite.get("skipped")) == (str(len(marks)), str(marks.count("skipped")))
    assert saved(report, "md").decode().startswith("### ✅" if report.passed else "### ❌ The gate is closed: ")
