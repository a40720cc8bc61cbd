"""The tests of dbt-utils that compare two tables."""

from __future__ import annotations

from sparkdq.management.translation.dbt.built_in import reference
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, failing_rows
from sparkdq.management.translation.entries import Entry, check
from sparkdq.management.translation.model import UntranslatableError


def relationships_where(test: GenericTest) -> Translation:
    ours, theirs = (_filter(test, f"{side}_condition") for side in ("from", "to"))
    return failing_rows(reference(test, theirs).with_options(where=ours and test.sql(ours)))


def _filter(test: GenericTest, name: str) -> str | None:
    text = str(test.get(name, "true"))
    return None if text.replace(" ", "").lower() in ("1=1", "true") else text


def equal_rowcount(test: GenericTest) -> Translation:
    return _row_counts(test, "abs(ours.n - theirs.n)")


def fewer_rows_than(test: GenericTest) -> Translation:
    return _row_counts(test, "CASE WHEN ours.n = theirs.n THEN 1 ELSE greatest(ours.n - theirs.n, 0) END")


def _row_counts(test: GenericTest, excess: str) -> Translation:
    """dbt adds up the excess of the groups that both tables have. So it passes if either table is empty."""
    groups = [str(each) for each in test.items("group_by_columns", [])]
    keys = "".join(f"{each} AS key_{number}, " for number, each in enumerate(groups))
    ending = f"GROUP BY {', '.join(groups)}" if groups else "HAVING count(*) > 0"
    ours, theirs = (f"(SELECT {keys}count(*) AS n FROM {each} {ending})" for each in ("data", _compared(test)))
    using = f" USING ({', '.join(f'key_{number}' for number in range(len(groups)))})" if groups else ""
    pairs = f"{ours} AS ours\n{'' if groups else 'CROSS '}JOIN {theirs} AS theirs{using}"

    def allowing(count: int) -> list[Entry]:
        return [_query(test, f"SELECT sum({excess}) AS excess\nFROM {pairs}\nHAVING sum({excess}) > {count}")]

    return Translation(allowing(0), allowing)


def cardinality_equality(test: GenericTest) -> Translation:
    sides = (test.get("column_name"), "data"), (test.get("field"), test.other(test.relation("to")))
    ours, theirs = (f"SELECT {key}, count(*) AS n FROM {table} GROUP BY {key}" for key, table in sides)
    return failing_rows(_differences(test, ours, theirs))


def equality(test: GenericTest) -> Translation:
    """The tables are compared as sets of rows, by the names of their columns."""
    if test.get("precision", None):
        raise UntranslatableError('"precision" turns on the types of the columns; use reconcile-check with "within"')
    if test.get("exclude_columns", None):
        raise UntranslatableError('"exclude_columns" turns on the names of the others; list those in "compare_columns"')
    other = _compared(test)
    if listed := ", ".join(map(str, test.items("compare_columns", []))):
        return Translation([_differences(test, f"SELECT {listed} FROM data", f"SELECT {listed} FROM {other}")])
    # The join matches no row. It only puts the other table's columns in the order of ours.
    reordered = f"SELECT * FROM (SELECT * FROM data WHERE 1 = 0) AS layout NATURAL RIGHT JOIN {other}"
    return Translation([_differences(test, "SELECT * FROM data", reordered)])


def _compared(test: GenericTest) -> str:
    return test.other(test.relation("compare_model"))


def _differences(test: GenericTest, ours: str, theirs: str) -> Entry:
    one_way = "(SELECT * FROM {} EXCEPT SELECT * FROM {})"
    both = f"{one_way.format('ours', 'theirs')}\nUNION ALL\n{one_way.format('theirs', 'ours')}"
    return _query(test, f"WITH ours AS ({ours}),\ntheirs AS ({theirs})\n{both}")


def _query(test: GenericTest, text: str) -> Entry:
    return check("query-check", query=test.query(text))
