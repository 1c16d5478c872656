"""The queue, corrections, search and trends, as their forms are sent."""

import re
from html import unescape

import pytest
from support.review import MARKUP, Forms, Person, said

from flavorwatch.web.review.links import LINKS

GOOD, STRONG, LATE = map(LINKS.sample, ("good", "strong", MARKUP))
AMOUNTS = "SELECT sample_id, amount, integrated_by FROM sample_compounds ORDER BY ALL"


@pytest.fixture
def analyst(app):
    return Person(app, "analyst")


@pytest.fixture
def reviewer(app):
    return Person(app, "reviewer")


def run_id(ledger, file):
    with ledger.current() as state:
        return state.runs.named(file)[0].run_id


def peak(ledger, file):
    return LINKS.compound(run_id(ledger, file), "linalool")


def shipping(ledger):
    return {
        name for (name,) in ledger.sql("SELECT sample_id FROM samples WHERE may_ship").fetchall()
    }


def ticks(response):
    return list(
        map(unescape, re.findall(r'"checkbox" name="subject" value="(.*?)"', response.text))
    )


def test_the_queue_has_what_may_not_ship_a_click_from_its_evidence(ledger, analyst):
    queue = analyst.reads("/")
    assert re.search(r"To decide .* strong .* linalool .* Waiting for a run .*No QC", queue)
    assert MARKUP in queue
    assert "good" not in queue
    assert analyst.client.get(LINKS.why("strong", "specification")).location == peak(
        ledger, "strong"
    )
    ledger.amend("qc1", reason="the wrong standard", values={"linalool": 80})
    assert analyst.client.get(LINKS.why("good", "qc")).location == peak(ledger, "qc1")
    analyst.change(STRONG, "hold")
    assert re.search("Held by a person .* strong .* Held by analyst: because", analyst.reads("/"))


def test_every_link_leads_to_a_page_on_which_text_stays_text(analyst):
    seen, due = set(), {"/", "/search?q=mzml"}
    while due:
        seen.add(address := due.pop())
        answer = analyst.get(address)
        assert answer.status_code == 200, address
        if answer.mimetype == "text/html":
            assert "<i>é" not in answer.text, address
            links = map(unescape, re.findall(r'(?:href|src)="(/[^"#]*)', answer.text))
            due |= {each for each in links if ".pdf" not in each} - seen
        answer.close()
    kinds = {re.match(r"/\w*", address)[0] for address in seen}
    assert kinds >= {"/lot", "/compound", "/across", "/certificate", "/history", "/days", "/years"}
    assert analyst.get(LINKS.pdf("good", "letter")).data.startswith(b"%PDF")


@pytest.mark.parametrize(
    ("page", "kind", "typed", "undoing"),
    [
        ("strong", "integrate", {"from_s": "77", "to_s": "83"}, "automatic"),
        ("good", "absent", {}, "automatic"),
        ("good", "drop", {}, "restore"),
        ("run", "exclude", {}, "include"),
    ],
)
def test_a_correction_is_shown_first_kept_in_the_history_and_can_be_undone(
    ledger, analyst, page, kind, typed, undoing
):
    address = LINKS.run(run_id(ledger, "good")) if page == "run" else peak(ledger, page)
    before = ledger.sql(AMOUNTS).fetchall()
    preview = analyst.preview(address, kind, **typed)
    assert "Would be" in said(preview)
    assert "Give a reason" in said(analyst.save(preview, reason=" "))
    assert ledger.sql(AMOUNTS).fetchall() == before
    assert analyst.save(preview, reason=MARKUP).location == address
    assert ledger.sql(AMOUNTS).fetchall() != before
    assert f"analyst {MARKUP}" in analyst.reads(LINKS.history(page.replace("run", "good")))
    analyst.change(address, undoing)
    assert ledger.sql(AMOUNTS).fetchall() == before


@pytest.mark.parametrize("limits", [("nan", "80"), ("", ""), ("90", "70"), ("900", "950")])
def test_wrong_limits_get_a_sentence_and_a_way_back(ledger, analyst, limits):
    answer = analyst.preview(peak(ledger, "good"), "integrate", from_s=limits[0], to_s=limits[1])
    assert (answer.status_code, "Go back" in answer.text) == (400, True)


def test_relabelling_amends_only_what_was_changed(ledger, analyst):
    address = LINKS.run(run_id(ledger, "strong"))
    assert "as it was" in said(analyst.preview(address, "relabel", role="sample"))
    typed = {"column": ["supplier", "dilution"], "value": ["South", "0.5"], "role": "sample"}
    preview = analyst.preview(address, "relabel", **typed)
    assert "Could then ship: strong" in said(preview)
    analyst.save(preview)
    ((amendment,),) = ledger.sql(
        "SELECT amendment FROM history WHERE kind = 'amendment'"
    ).fetchall()
    assert (amendment["sample_id"], amendment["values"]) == (None, {"dilution": "0.5"})


def test_a_save_over_someone_elses_newer_one_is_refused(ledger, analyst, reviewer):
    address = peak(ledger, "strong")
    opened = analyst.get(address)
    preview = analyst.preview(address, "integrate", from_s="77", to_s="83")
    reviewer.change(address, "absent")
    theirs = ledger.sql(AMOUNTS).fetchall()
    assert analyst.save(preview).status_code == 409
    assert analyst.submit(opened, "/change/integrate").status_code == 409
    assert ledger.sql(AMOUNTS).fetchall() == theirs


def test_a_save_that_would_now_do_more_than_was_shown_is_shown_again(ledger, analyst):
    preview = analyst.preview(peak(ledger, "good"), "drop")
    ledger.amend("strong", reason="diluted", values={"dilution": 2})
    before = ledger.sql(AMOUNTS).fetchall()
    assert "would now do something else" in said(again := analyst.save(preview))
    assert ledger.sql(AMOUNTS).fetchall() == before
    assert analyst.save(again).status_code == 303


def test_two_people_sign_from_the_queue_and_one_is_not_two(app, ledger, reviewer):
    ledger.set_sign_off("two_people", reason="policy")
    reviewer.change(LATE, "release")
    for person in reviewer, Person(app, "second"):
        assert MARKUP not in shipping(ledger)
        (lot,) = ticks(person.get("/queue/signature"))
        person.change("/queue/signature", "sign", subject=lot)
    assert MARKUP in shipping(ledger)
    assert "Signed by reviewer, second" in reviewer.reads(LATE)
    reviewer.change(LATE, "withdraw")
    assert MARKUP not in shipping(ledger)


def test_no_signature_covers_numbers_that_changed_after_they_were_seen(ledger, reviewer):
    preview = reviewer.preview(LATE, "release")
    ledger.amend("late", reason="diluted", values={"dilution": 2})
    assert reviewer.save(preview).status_code == 409
    assert "No lot is ticked" in said(reviewer.preview("/", "hold"))
    assert "/change/sign" not in Forms(reviewer.get(STRONG)).by_action
    assert shipping(ledger) == {"good"}


def test_search_finds_a_lot_by_its_supplier(analyst):
    assert re.search("strong .* supplier South", found := analyst.reads("/search?q=sout"))
    assert "good" not in found
    assert "No run has that" in analyst.reads("/search?q=west")


def test_a_trend_keeps_rejected_lots_and_leaves_out_unsound_ones(ledger, analyst):
    ledger.hold("strong", reason="rejected")
    query = "SELECT amount FROM sample_compounds WHERE sample_id = ? AND compound = 'linalool'"
    low, high = (ledger.sql(query, [lot]).fetchall()[0][0] for lot in ("good", "strong"))
    by_month = analyst.reads("/trends")
    assert f"2027-03 simulated 2 {(low + high) / 2:.2f}" in by_month
    assert "Left out: 1" in by_month
    areas = re.search(r'value="(\w+)">linalool, peak area', analyst.get("/trends").text)[1]
    assert re.search(
        r"North simulated 1 1 4\d\d \d{3} ", analyst.reads(f"/trends?of={areas}&by=supplier")
    )
    assert f"South simulated 1 {high:.2f}" in analyst.reads("/trends?by=supplier")
    assert f"2027-03 simulated 1 {low:.2f}" in analyst.reads("/trends?where=supplier&is=north")
    ledger.integrate("good", "linalool", absent=True, reason="not there")
    assert "1 not detected, 1 integrated by hand" in analyst.reads("/trends")


def test_a_ledger_with_a_gap_shows_no_queue_and_takes_no_change(ledger, reviewer):
    preview = reviewer.preview(GOOD, "sign")
    max(ledger.layout.hot.rglob("*.parquet")).unlink()
    for answer in reviewer.get("/"), reviewer.save(preview):
        assert (answer.status_code, "has a gap" in answer.text) == (503, True)
