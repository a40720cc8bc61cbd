"""A suite's `key`, `references`, `variables`, tags and descriptions, on checks that look beyond one row."""

from pathlib import Path

import pytest

COMMON = "check-id: chosen, tags: nightly, description: Ask the owner."


@pytest.mark.parametrize(
    ("check", "evidence"),
    [
        ("check: sql-check, condition: 'land <> ${land}'", 'e.g. id=2, land="FR"'),
        ("check: column-equal-check, column: land, other: '${land}'", "e.g. id=1, "),
        ("check: unique-check, columns: [day], keep: first, order-by: amount", "e.g. id=1, "),
        ("check: monotonic-check, column: amount, order-by: land", "e.g. id=2, "),
        ("check: reference-check, columns: [land], reference-dataset: lands, reference-columns: [code]", "e.g. id=3, "),
        (
            "check: lookup-check, columns: [land], reference-dataset: lands, reference-columns: [code], "
            "condition: 'lands.code <> ${land}'",
            'e.g. id=2, land="FR"',
        ),
        ("check: metric-check, metric: 'count_if(land = ${land})', max-value: 0", "value=1"),
        (
            "check: metric-match-check, metric: count(*), reference-dataset: lands, "
            "reference-metric: 'count_if(code = ${land})'",
            "value=3, reference_value=1",
        ),
    ],
    ids=lambda text: text.partition(",")[0],
)
def test_a_tagged_check_is_shown_with_its_description_and_evidence(sparkdq, check, evidence):
    Path("checks.yml").write_text(f"""
        key: id
        references: {{lands: lands.csv}}
        variables: {{land: none}}
        checks:
          - {{check: null-check, check-id: untagged, columns: [id]}}
          - {{{check}, {COMMON}}}
    """)
    status, out, err = sparkdq("check checks.yml orders.csv --tag nightly --var land=FR --samples 3")
    assert (status, err) == (1, "")
    assert "    Ask the owner.\n" in out
    assert evidence in out
    assert "untagged" not in out
