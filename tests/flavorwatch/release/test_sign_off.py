"""Which lots must be signed, and by whom."""

import pytest
from typer.testing import CliRunner

from flavorwatch import Ledger, UserError
from flavorwatch.cli import app
from flavorwatch.web.review.accounts import AccountRole, Accounts

WHY = "--reason", "the lab's rule"


def sign(bench, account, sample="A"):
    with Ledger(bench.ledger, account=account) as ledger:
        ledger.sign(sample)


def test_every_lot_waits_for_a_signature_that_lapses_with_its_numbers(bench):
    bench("sign-off", "every-lot", *WHY)
    bench.day()
    assert set(bench.unmet()) == {"sign_off"}
    assert bench.query("SELECT release FROM samples") == [("provisional",)]
    bench("sign", "A", "--who", "analyst")
    assert bench.shipping() == {"A"}
    assert bench.query("SELECT reviewers[1][:7] FROM samples") == [("analyst",)]
    bench.amend("A", "--set", "dilution=1.2")
    assert "lapsed" in bench.unmet()["sign_off"]


def test_two_people_are_two_personal_accounts_and_never_two_names_typed(bench):
    bench("sign-off", "two_people", *WHY)
    bench.day()
    for who in "analyst", "reviewer":
        bench("amend", "A", "--release", "--who", who, *WHY)
    with pytest.raises(UserError, match="--account"):
        bench("sign", "A", "--who", "reviewer")
    sign(bench, "analyst")
    sign(bench, "Analyst")
    assert "second person" in bench.unmet()["sign_off"]
    sign(bench, "reviewer")
    assert bench.shipping() == {"A"}
    bench.amend("A", "--hold")
    bench.amend("A", "--automatic")
    assert "Two people" in bench.unmet()["sign_off"]


def test_a_command_signs_as_an_account_only_with_a_reviewers_password(bench):
    bench("sign-off", "two_people", *WHY)
    bench.day()
    for name, role in ("first", "reviewer"), ("second", "reviewer"), ("third", "analyst"):
        Accounts(bench.ledger).add(name, AccountRole(role), f"the words of {name}")

    def command(name, password):
        arguments = ["sign", "A", "--account", name, "--ledger", str(bench.ledger)]
        CliRunner().invoke(app, arguments, input=f"{password}\n", catch_exceptions=False)

    command("First", "the words of first")
    for name, password in ("second", "the words of first"), ("third", "the words of third"):
        with pytest.raises(UserError, match="password of a reviewer"):
            command(name, password)
    assert not bench.shipping()
    command("second", "the words of second")
    assert bench.query("SELECT may_ship, reviewers FROM samples") == [(True, ["first", "second"])]


def test_an_override_needs_a_second_signature_too_and_a_signature_is_no_override(bench):
    bench("sign-off", "two_people", *WHY)
    bench.day(without=["close"])
    with pytest.raises(UserError, match="cannot be signed"):
        sign(bench, "reviewer")
    with Ledger(bench.ledger, account="analyst") as ledger:
        ledger.release("A", reason="the QC's vial broke")
    assert set(bench.unmet()) == {"sign_off"}
    sign(bench, "reviewer")
    assert bench.shipping() == {"A"}


def test_a_new_rule_spares_lots_that_may_ship_and_applies_to_those_that_wait(shipped):
    shipped.sheet(["b,B,,", "last,,qc,50"], name="evening.csv")
    shipped.run("b")
    shipped("sign-off", "every_lot", *WHY)
    shipped.run("last")
    assert shipped.shipping() == {"A"}
    assert shipped("sign-off").output == "every_lot\n"
    shipped.amend("A", "--hold")
    assert set(shipped.unmet()) == {"hold", "sign_off"}
    shipped.amend("A", "--automatic")
    shipped("sign-off", "exceptions", *WHY)
    assert shipped.shipping() == {"A", "B"}
    with pytest.raises(UserError, match="two_people"):
        shipped("sign-off", "everyone", *WHY)
