"""A replay that is killed, and run again, leaves each row once in the target or the quarantine.

SPARKDQ_LONG=1 kills each kind at 20 moments, and not at 2.
"""

import os
import shutil
import signal
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft
from sparkdq.io.quarantines import pieces
from tests.loads.processes import FORKS, ended, start
from tests.replays.places import QUARANTINES, at_least, ids, replay_until

MOMENTS = 20 if os.environ.get("SPARKDQ_LONG") else 2
TARGETS = ["clean", "clean.delta", "clean", "clean.delta", "iceberg://lake/db.clean"]
STORED = Path(__file__).parent / "stored"


def deliver(name, rows, held, clean):
    Path(name).write_text("id,n\n" + "".join(f"{id},{n}\n" for id, n in rows))
    result = sparkdq.validate(name, [at_least(10)], now="2024-06-01")
    result.write(passed=clean, append=True)
    result.write(failed=held, append=can_grow(held))


def can_grow(held):
    return not held.endswith((".csv", ".parquet"))


def numbered(place, number):
    return place.replace("held", f"held{number}").replace("clean", f"clean{number}")


@pytest.mark.usefixtures("lake")
@pytest.mark.parametrize("places", list(zip(QUARANTINES, TARGETS, strict=True)), ids=QUARANTINES)
def test_each_row_is_there_once_after_a_kill_at_any_moment(places):
    def killed_at(step, number):
        held, clean = (numbered(each, number) for each in places)
        deliver("a.csv", [(1, 10), (2, 5), (2, 5), (3, 1), (4, -1)], held, clean)
        if can_grow(held):
            deliver("b.csv", [(5, 5), (6, 10)], held, clean)
        return ended(start(replay_until, step, steps, Path.cwd(), held, clean)), held, clean

    steps = FORKS.Value("i", 0)
    assert killed_at(0, "")[0] == 0
    total, states = steps.value, set()
    for number in range(MOMENTS):
        status, held, clean = killed_at(int(total * (number + 0.5) / MOMENTS) + 1, number)
        assert status == -signal.SIGKILL
        states.add((2 in ids(clean), 2 in ids(held)))
        expected = [1, 2, 2, 3, 4]
        if can_grow(held):
            # Its second row equals two of those that are being moved, but for its source.
            deliver("c.csv", [(7, 10), (2, 5)], held, clean)
            expected = sorted([*expected, 2, 5, 6, 7])

        # The suite has changed too: by turns, it fails rows that had passed, and passes more.
        sparkdq.replay(held, [at_least(9 if number % 2 else 0)], passed=clean)
        assert sorted(ids(clean) + ids(held)) == expected
        sparkdq.replay(held, [at_least(0)], passed=clean)
        assert (ids(clean), ids(held)) == ([id for id in expected if id != 4], [4])
    assert MOMENTS < 20 or states == {(False, True), (True, True), (True, False)}


def stop_after_the_append(monkeypatch, held):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pieces.CsvPiece, "replace", stop)
        with pytest.raises(KeyboardInterrupt):
            sparkdq.replay(held, [at_least(5)], passed="clean")


@pytest.mark.usefixtures("lake")
def test_an_edit_after_a_kill_is_kept_unless_it_is_to_a_row_that_has_moved(monkeypatch):
    deliver("a.csv", [(1, 10), (2, 5), (3, 1)], "held.csv", "clean")
    stop_after_the_append(monkeypatch, "held.csv")
    text = (file := Path("held.csv")).read_text()

    file.write_text(text.replace("2,5", "2,6"))
    with pytest.raises(DataAccessError, match="since been changed"):
        sparkdq.replay("held.csv", [at_least(5)], passed="clean")

    file.write_text(text.replace("3,1", "3,7"))
    done = sparkdq.replay("held.csv", [at_least(5)], passed="clean")
    assert (done.recovered, done.moved, ids("clean"), ids("held.csv")) == (1, 1, [1, 2, 3], [])


@pytest.mark.usefixtures("lake")
@pytest.mark.parametrize("held", ["held", "held.delta"])
def test_a_load_that_lands_during_a_replay_keeps_its_failed_rows(monkeypatch, held):
    deliver("a.csv", [(1, 10), (2, 5)], held, "clean")
    publish = Draft.publish

    def after_a_load(draft):
        monkeypatch.setattr(Draft, "publish", publish)
        deliver("b.csv", [(3, 10), (2, 5)], held, "clean")
        return publish(draft)

    monkeypatch.setattr(Draft, "publish", after_a_load)
    sparkdq.replay(held, [at_least(5)], passed="clean")

    assert (ids("clean"), ids(held)) == ([1, 2, 3], [2])


@pytest.mark.usefixtures("lake")
def test_a_key_that_lands_during_a_replay_is_not_let_in_again(monkeypatch):
    deliver("a.csv", [(1, 10), (2, 5)], "held", "clean.delta")
    unique, publish = [{"check": "unique-check", "check-id": "once", "columns": ["id"]}], Draft.publish

    def after_a_load(draft):
        monkeypatch.setattr(Draft, "publish", publish)
        pl.DataFrame({"id": [2], "n": [10]}).write_delta("clean.delta", mode="append")
        return publish(draft)

    monkeypatch.setattr(Draft, "publish", after_a_load)
    with pytest.raises(DataAccessError, match="Run again"):
        sparkdq.replay("held", unique, passed="clean.delta")

    assert sparkdq.replay("held", unique, passed="clean.delta")[:2] == (0, 1)


@pytest.mark.usefixtures("lake")
def test_two_replays_at_once_move_each_row_once():
    deliver("a.csv", [(1, 10), (2, 5), (3, 1)], "held", "clean")
    steps = FORKS.Value("i", 0)

    both = [start(replay_until, 0, steps, Path.cwd(), "held", "clean") for _ in range(2)]

    assert (list(map(ended, both)), ids("clean"), ids("held")) == ([0, 0], [1, 2], [3])


@pytest.mark.usefixtures("lake")
def test_a_journal_of_format_1_is_finished_and_a_newer_one_refused():
    shutil.copytree(STORED / "journal-1", ".", dirs_exist_ok=True)
    text = (move := Path(".held.csv.replay/move.json")).read_text()

    move.write_text(text.replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(DataAccessError, match="newer sparkdq"):
        sparkdq.replay("held.csv", [at_least(9)], passed="clean")

    move.write_text(text)
    assert sparkdq.replay("held.csv", [at_least(9)], passed="clean").recovered == 1
    assert (ids("clean"), ids("held.csv")) == ([1, 2], [3])


@pytest.mark.usefixtures("lake")
@pytest.mark.parametrize(
    ("stopped", "moved"), [((Draft, "publish"), [1, 3]), ((pieces.ParquetPiece, "replace"), [1, 2, 3])]
)
def test_a_reference_that_changes_after_a_kill_judges_only_rows_that_have_not_moved(monkeypatch, stopped, moved):
    known = {"check": "reference-check", "columns": ["id"], "reference-dataset": "ids", "reference-columns": ["id"]}

    def knowing(*values):
        return {"checks": [known], "passed": "clean", "references": {"ids": pl.DataFrame({"id": values})}}

    def stop(*_):
        raise KeyboardInterrupt

    sparkdq.load(pl.DataFrame({"id": [1, 2, 3, 4]}), failed="held", **knowing(1))
    with monkeypatch.context() as patch:
        patch.setattr(*stopped, stop)
        with pytest.raises(KeyboardInterrupt):
            sparkdq.replay("held", **knowing(1, 2))

    done = sparkdq.replay("held", **knowing(1, 3))

    assert (done.recovered, done.moved) == (int(2 in moved), 1)
    assert (ids("clean"), ids("held")) == (moved, sorted({2, 4} - set(moved)))
