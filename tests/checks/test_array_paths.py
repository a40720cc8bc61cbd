import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import MissingColumnError, RuntimeCheckConfigurationError
from tests.support.engines import check

ITEMS = "items array<struct<price:double,tags:array<string>>>"


def item(price, *tags):
    return {"price": price, "tags": list(tags)}


def test_a_row_fails_if_any_element_does(engine):
    rows = [[item(1, "a")], [item(1), item(-1, "a", "zz")], [item(None, None)], [], None, [None], [item("NaN")]]
    assert engine.failing(
        ITEMS,
        rows,
        positive=check("numeric-min", columns=["items[*].price"], min_value=0),
        priced=check("null", columns=["ITEMS[*].Price"]),
        known=check("is-contained-in", allowed_values={"items[*].tags[*]": ["a"]}),
        short=check("string-max-length", column="items[*].tags[*]", max_length=1, nulls="fail"),
        whole=check("null", columns=["items[*]"]),
    ) == {"positive": [1, 6], "priced": [2, 5], "known": [1], "short": [1, 2], "whole": [5]}


@pytest.mark.parametrize(
    ("entry", "error", "message"),
    [
        (check("null", columns=["items[*].cost"]), MissingColumnError, "cost"),
        (check("null", columns=["items[*].price[*]"]), RuntimeCheckConfigurationError, "not an array"),
        (check("unique-rows", subset_columns=["items[*].price"]), RuntimeCheckConfigurationError, "array path"),
    ],
)
def test_a_path_that_does_not_fit_is_explained(entry, error, message):
    with pytest.raises(error, match=message):
        sparkdq.validate(pl.DataFrame({"items": [[item(1.0, "a")]]}), [entry | {"check_id": "c"}])


def test_a_condition_that_ignores_the_element_is_still_asked_of_each():
    frame = pl.DataFrame({"items": [[], [1, None], None, [2]], "open": [True, True, True, False]})
    texts = ["count_if(exists(items, x -> open))", "count_if(forall(items, x -> x > 0 AND false))"]
    suite = [check("metric", check_id=str(n), metric=text, min_value=1) for n, text in enumerate(texts)]
    assert [each.metrics["value"] for each in sparkdq.validate(frame, suite).aggregate_results] == [1, 1]
