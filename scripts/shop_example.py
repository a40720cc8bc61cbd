"""Writes the data of `examples/shop`, or the same files to the folder that is given. It is synthetic and seeded."""

import csv
import datetime as dt
import json
import sys
from pathlib import Path
from random import Random

CATEGORIES = {
    "Brewing": ["kettle", "teapot", "filter", "grinder"],
    "Cookware": ["pan", "stockpot", "wok", "steamer"],
    "Baking": ["loaf tin", "whisk", "sieve", "scales"],
    "Tableware": ["plate", "bowl", "mug", "jug"],
    "Storage": ["jar", "crate", "bottle", "lunch box"],
}
COLOURS = ["Black", "Blue", "Green"]
COUNTRIES = {"AT": "Austria", "BE": "Belgium", "DE": "Germany", "FR": "France", "NL": "Netherlands"}
CUSTOMERS, ORDERS_A_DAY = 300, 8
FIRST_DAY, BAD_DAY = dt.datetime(2024, 4, 1), dt.datetime(2024, 7, 1)


def products_of(random):
    kinds = [
        (n, f"{colour} {kind}") for n, own in enumerate(CATEGORIES.values(), 1) for kind in own for colour in COLOURS
    ]
    return [
        {"sku": f"KW-{1000 + n}", "name": name, "category_id": category, "price": f"{random.randint(6, 60)}.50"}
        for n, (category, name) in enumerate(kinds, 1)
    ]


def customers_of(random):
    return [
        {
            "id": n,
            "email": f"customer{n}@example.com",
            "country": random.choice(list(COUNTRIES)),
            "segment": random.choices(["home", "trade"], [4, 1])[0],
            "joined_on": (FIRST_DAY - dt.timedelta(random.randint(1, 900))).date(),
        }
        for n in range(1, CUSTOMERS + 1)
    ]


def orders_of(random, first_id, start, days):
    seconds = sorted(random.randrange(days * 86_400) for _ in range(days * ORDERS_A_DAY))
    return [
        {
            "id": id,
            "customer_id": random.randint(1, CUSTOMERS),
            "placed_at": start + dt.timedelta(seconds=second),
            "channel": random.choices(["web", "app", "phone"], [6, 3, 1])[0],
        }
        for id, second in enumerate(seconds, first_id)
    ]


def items_of(random, orders, products):
    return [
        {"order_id": order["id"], "sku": each["sku"], "quantity": random.randint(1, 3), "unit_price": each["price"]}
        for order in orders
        for each in random.sample(products, random.randint(1, 3))
    ]


def payments_of(random, orders, items):
    totals = dict.fromkeys((order["id"] for order in orders), 0.0)
    for item in items:
        totals[item["order_id"]] += item["quantity"] * float(item["unit_price"])
    return [
        {"order_id": id, "method": random.choices(["card", "transfer", "voucher"], [7, 2, 1])[0], "amount": total}
        for id, total in totals.items()
    ]


def shipments_of(random, orders):
    shipments = []
    for order in orders:
        sent = order["placed_at"].date() + dt.timedelta(random.randint(0, 2))
        delivered = sent + dt.timedelta(random.randint(1, 5)) if random.random() > 0.04 else None
        parcel = f"P{random.randrange(10**9):09}"
        shipments.append({"parcel_no": parcel, "order_id": order["id"], "sent_on": sent, "delivered_on": delivered})
    return shipments


def files():
    random = Random(7)
    products, orders = products_of(random), orders_of(random, 10_001, FIRST_DAY, (BAD_DAY - FIRST_DAY).days)
    items = items_of(random, orders, products)
    yield "data/categories.csv", [{"id": n, "name": name} for n, name in enumerate(CATEGORIES, 1)]
    yield "data/countries.csv", [{"code": code, "name": name} for code, name in COUNTRIES.items()]
    yield "data/products.csv", products
    yield "data/customers.csv", customers_of(random)
    for month in (4, 5, 6):
        yield f"data/orders/2024-{month:02}.csv", [each for each in orders if each["placed_at"].month == month]
    yield "data/order_items.csv", items
    yield "data/payments/2024-06-30.jsonl", payments_of(random, orders, items)
    yield "data/shipments.csv", shipments_of(random, orders)

    new = orders_of(random, orders[-1]["id"] + 1, BAD_DAY, 1)
    paid = payments_of(random, new, items_of(random, new, products))
    strangers = [each | {"customer_id": CUSTOMERS + n} for n, each in enumerate(new[-3:], 1)]
    yield "bad-night/orders/2024-07.csv", [*new[:-3], *strangers]
    yield "bad-night/payments/2024-07-01.jsonl", [each | {"amount": 100 * each["amount"]} for each in paid]
    yield (
        "bad-night/products.csv",
        [{key.replace("price", "list_price"): each[key] for key in each} for each in products],
    )


def write(folder):
    for name, rows in files():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        with file.open("w", encoding="utf-8", newline="") as stream:
            if file.suffix == ".jsonl":
                stream.writelines(f"{json.dumps(row)}\n" for row in rows)
            else:
                writer = csv.DictWriter(stream, list(rows[0]), lineterminator="\n")
                writer.writeheader()
                writer.writerows(rows)


if __name__ == "__main__":
    write(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "examples" / "shop")
