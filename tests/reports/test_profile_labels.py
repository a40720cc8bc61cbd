import datetime as dt
import random
from zoneinfo import ZoneInfo

import pytest

from sparkdq.reports.profile_labels import Labels
from sparkdq.reports.profiles import ColumnProfile, Frequency


def labels_of(values):
    column = ColumnProfile("a", "any", "other", nulls=0, top=tuple(Frequency(value, 1) for value in values))
    return list(map(Labels(column, longest=20), values))


def test_only_values_that_would_look_the_same_get_more_digits():
    assert labels_of([1 / 3, 6.0, 0.3, 0.1 + 0.2]) == ["0.3333333", "6", "0.3", "0.30000000000000004"]


def test_the_two_times_of_a_repeated_hour_keep_their_offsets():
    first = dt.datetime(2024, 10, 27, 2, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    assert labels_of([first, first.replace(fold=1)]) == ["2024-10-27 02:30:00+02:00", "2024-10-27 02:30:00+01:00"]


@pytest.mark.parametrize("seed", range(3))
def test_different_values_never_share_a_label(seed):
    draw = random.Random(seed)
    for _ in range(100):
        base = draw.uniform(-1, 1) * 10.0 ** draw.randint(-20, 20)
        numbers = sorted({base * (1 + draw.random() * 10.0 ** -draw.randint(4, 17)) for _ in range(12)})
        texts = sorted({"".join(draw.choices("ab", [40, 1], k=draw.randint(15, 80))) for _ in range(12)})
        for values in (numbers, texts):
            assert len(set(labels_of(values))) == len(values)
