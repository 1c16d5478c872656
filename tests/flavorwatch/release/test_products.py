import csv

import pytest
from support.lab import METHOD, Lab

from flavorwatch import Ledger
from flavorwatch.method.loading import parse_method
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.release.requirements import requirements_of


def limit(**keys):
    lines = (f"{key} = {value!r}\n" for key, value in {"compound": "linalool", **keys}.items())
    return "[[specification]]\n" + "".join(lines)


LIMITS = (
    limit(max=95)
    + limit(product="lemon", min=20)
    + limit(product="lemon", customer="Acme", min=45)
    + limit(product="lemon", customer="Bolt", min=30)
    + limit(product="lime", max=30)
    + limit(product="neroli", customer="Acme", min=70)
)
PRODUCTS = 'customers = ["Café Cora"]\n' + METHOD + LIMITS


@pytest.mark.parametrize(
    ("method", "rows", "bounds", "gap"),
    [
        (PRODUCTS, [{"product": "lemon"}], {95, 20}, None),
        (PRODUCTS, [{"Product": " LEMON", "Customer": "acme"}], {95, 20, 45}, None),
        (PRODUCTS, [{"product": "lemon", "customer": "Bolt; Acme"}], {95, 20, 45, 30}, None),
        (
            PRODUCTS,
            [{"product": "lemon", "client": "Acme"}, {"client": "Bolt"}],
            {95, 20, 45, 30},
            None,
        ),
        (PRODUCTS, [{"product": "lemon", "customer": "Cafe\u0301  Cora"}], {95, 20}, None),
        (PRODUCTS, [{"product": "lime", "customer": "Acme"}], {95, 30}, None),
        (PRODUCTS, [{"product": "lemno"}], {95}, "Did you mean 'lemon'"),
        (PRODUCTS, [{"product": "lemon", "customer": "Acne"}], {95, 20}, "Did you mean 'Acme'"),
        (PRODUCTS, [{"product": "lemon", "Costumer": "Acme"}], {95, 20}, "'Costumer' says Acme"),
        (PRODUCTS, [{"product": "lemon", "supplier": "Acme"}], {95, 20}, None),
        (METHOD + limit(product="lemon", min=20), [{"Prodcut": "lime"}], {20}, "'Prodcut' says"),
        (METHOD + limit(product="lemon", min=20), [{"producer": "Groves"}], {20}, None),
        (PRODUCTS, [{}], {95}, "names no product"),
        (PRODUCTS, [{"product": "lemon"}, {"product": "lime"}], {95, 20, 30}, "different products"),
        (PRODUCTS, [{"product": "neroli"}], {95}, "names no customer"),
        (PRODUCTS, [{"product": "neroli", "customer": "Bolt"}], {95}, "of neroli is for Bolt"),
        (METHOD + limit(product="lemon", min=20), [{}], {20}, None),
        (METHOD + limit(product="lemon", min=20), [{"product": "lime"}], set(), "'lime' has no"),
        (METHOD + limit(max=95), [{"product": "any", "customer": "one"}], {95}, None),
    ],
)
def test_the_sheet_chooses_the_limits(method, rows, bounds, gap):
    found = requirements_of([parse_method(method, "method")], rows)
    assert {each.min or each.max for each in found.specifications} == bounds
    assert [gap in each.reason for each in found.gaps] == ([True] if gap else [])


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path, PRODUCTS)
    lab.calibrate()
    return lab


def test_a_lot_passes_for_one_customer_and_fails_for_another(lab, tmp_path):
    lab.sheet(
        """file,product,customer
        both,lemon,Acme; Bolt
        stock,lemon,
        lime,lime,Bolt
        slip,lemon,Blot"""
    )
    for name in "both", "stock", "lime", "slip":
        lab.inject(name, 40)
    assert lab.query("FROM shipments WHERE may_ship") == []
    lab.qc("close")
    assert lab.shipping() == {"stock"}
    assert lab.query(
        "SELECT sample_id, customer, specification, may_ship FROM shipments ORDER BY ALL"
    ) == [
        ("both", "Acme", "fail", False),
        ("both", "Bolt", "pass", True),
        ("lime", "Bolt", "fail", False),
        ("slip", "Blot", "undecided", False),
    ]
    with Ledger(lab.ledger) as ledger:
        rows = csv.DictReader(ledger.drop_for_lims(tmp_path).read_text().splitlines())
    assert {
        (row["product"], row["customer"], row["may_ship"], row["may_ship_to"])
        for row in rows
        if row["sample_id"] == "both"
    } == {("lemon", "Acme; Bolt", "false", "Bolt")}


@pytest.mark.parametrize("change", ["customer=Café Cora", "product=lime"])
def test_a_release_lapses_when_the_lot_goes_elsewhere(lab, change):
    lab.sheet("file,product\nlot,lemon")
    lab.inject("lot", 25)
    lab.run("amend", "lot", "--release", "--reason", "no QC today")
    assert lab.shipping() == {"lot"}
    lab.run("amend", "lot", "--set", change, "--reason", "sold")
    assert lab.shipping() == set()


def test_new_limits_need_no_new_qc_and_follow_a_change_of_customer(lab):
    lab.sheet("file,product,customer\nnew,lemon,Dune\nold,lemon,Bolt")
    lab.inject("new", 50)
    lab.inject("old", 50)
    more = '[[derived]]\nname = "alcohols"\nsum = ["linalool"]\n'
    more += limit(customer="Dune", compound="alcohols", min=40)
    revised = PRODUCTS.replace('unit = "ug/mL"', 'unit = "ug/mL"\nodor_threshold = 2') + more
    lab.processing = ProcessingMethod(parse_method(revised, "method"))
    lab.qc("close")
    assert lab.shipping() == {"new", "old"}
    lab.processing = ProcessingMethod(parse_method(revised.replace("45", "60"), "method"))
    lab.qc("next")
    lab.run("amend", "old", "--set", "customer=Acme", "--reason", "sold")
    assert lab.shipping() == {"new"}
