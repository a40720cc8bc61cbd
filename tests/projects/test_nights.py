"""A month of nightly runs, with the commonest incidents."""

import random
import re
from pathlib import Path

import pytest

from tests.support.webhooks import TOKEN, webhook  # noqa: F401

pytest.importorskip("apprise")

PROJECT = """
    history: history
    notify: ["${env:ALERT_URL}"]
    variables: {day: null}
    tables:
      customers:
        path: customers.csv
        columns: {id: [required, unique]}
      orders:
        path: landing/day=${day}/orders.csv
        owner: finance
        rows: anomaly
        columns:
          amount: {min: 0}
          customer_id: {references: customers.id}
    """
INCIDENTS = {12: "missing", 13: "missing", 17: "renamed", 23: "halved"}
SERVER_DOWN = {5, 23}
ALERTS = {12: "no such file", 14: "recovered", 17: "amount", 18: "recovered", 24: "rows.anomaly"}
"""A word of each night's one alert. That of the 23rd cannot be sent, so it comes with the recovery."""


def orders(night, draw):
    rows = sum(draw.random() < 0.1 for _ in range(4_000 if INCIDENTS.get(night) != "halved" else 2_000))
    header = "customer_id,total" if INCIDENTS.get(night) == "renamed" else "customer_id,amount"
    return "\n".join([header, *(f"{draw.randint(1, 3)},{draw.randint(70_000, 70_999)}" for _ in range(rows))])


def test_each_incident_gives_one_alert_and_shows_in_the_overview(files, command, webhook, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ALERT_URL", webhook.address)
    files({"sparkdq.yml": PROJECT, "customers.csv": "id\n1\n2\n3\n"})
    draw = random.Random(1)
    for night in range(1, 31):
        day, incident = f"2024-06-{night:02}", INCIDENTS.get(night)
        if incident != "missing":
            files({f"landing/day={day}/orders.csv": orders(night, draw)})
        if night in SERVER_DOWN:
            webhook.stop()
        outcome = command(f"run --var day={day} --now {day}T02:00 --report site")
        if night in SERVER_DOWN:
            webhook.start()

        assert outcome.status == {"missing": 2, "renamed": 2, "halved": 1, None: 0}[incident], night
        assert ("could not be sent" in outcome.out) == (night == 23)
        assert TOKEN not in outcome.out + outcome.err
        messages = [f"{each['title']}\n{each['message']}" for each in webhook.take()]
        assert len(messages) == (night in ALERTS), (night, messages)
        for message in messages:
            assert all(word in message.lower() for word in ("orders", "finance", ALERTS[night])), message
            assert not re.search(r"70,?\d{3}", message)
        overview = Path("site/index.html").read_text()
        status = {"missing": "error", "renamed": "error", "halved": "closed", None: "open"}[incident]
        assert re.findall(r'<div class="table is-(\w+)"', overview) == [status, "open"], night
    # The strip still shows the month's incidents, the latest first.
    strip = re.findall(r'<li class="is-(\w+)">\D*(\d+) ', overview)
    assert strip == [("closed", "23"), ("error", "17"), ("error", "13"), ("error", "12")]
