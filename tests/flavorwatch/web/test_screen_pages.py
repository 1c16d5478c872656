import numpy as np
import pytest
from support.lemon import GOOD, LemonLab
from support.wall import script_data, words

from flavorwatch import Ledger, clock
from flavorwatch.interface.evidence import RunEvidence
from flavorwatch.interface.screen_evidence import ScreenEvidence
from flavorwatch.simulate.lemon import GUAIACOL, OIL
from flavorwatch.web.addresses import Links, Page
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.runs import run_page
from flavorwatch.web.upkeep import Board
from flavorwatch.web.view import View


class Served(Links):
    def scans(self, run_id):
        return "scans"


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    lab = LemonLab(tmp_path_factory.mktemp("lemon"))
    for name in GOOD:
        lab.make(name)
    lab.make("smoky", GUAIACOL, oil=[each for each in OIL if each.name != "neral"])
    with Ledger(lab.ledger) as opened:
        Board(opened, None).update()
        opened.add_library(lab.library(GUAIACOL))
        opened.set_references(GOOD)
        yield opened


def run_id(ledger, name):
    with ledger.current() as state:
        return state.runs.named(name)[0].run_id


def page(ledger, name):
    Board(ledger, None).update()
    return ledger.layout.board / Page.RUN.address(run_id(ledger, name))


def test_a_taint_is_drawn_over_the_good_lots_with_the_librarys_spectrum(ledger):
    with ledger.current() as state:
        run = RunEvidence(ledger.layout, state, run_id(ledger, "smoky"))
        screen, total = ScreenEvidence(run), run.total()
        (taint,) = screen.unexpected()
        least, most = screen.total_range(total.times_s)
    assert [trace.mz for trace in taint.traces] == [109, 124, 81]
    assert taint.library.mz.tolist() == [53, 81, 109, 124]
    assert len(taint.references) == 6
    assert taint.traces[0].counts.max() > 3 * max(each.counts.max() for each in taint.references)
    # Lined up and scaled, they lie on the lot's own standard, even on its steep flanks.
    standard = (abs(total.times_s - 120) < 3) & (total.counts > 2e5)
    for edge in least, most:
        np.testing.assert_allclose(edge[standard], total.counts[standard], rtol=0.1)


def test_the_page_names_what_is_unexpected_missing_and_accepted(ledger):
    said = words(page(ledger, "smoky"))
    assert "6 references 1 unexpected component." in said
    assert "m/z 109: perhaps guaiacol Unexpected" in said
    assert "Library candidate Match Reverse match Retention index guaiacol" in said
    assert "missing" in said.split("Other differences")[1].split("Peaks")[0]
    assert script_data(page(ledger, "smoky"))["rows"] == 5
    assert "It is itself a reference" in words(page(ledger, GOOD[0]))
    with ledger.current() as state:
        view = View(ledger.layout, state, LocalTime(None), Served(), clock.now())
        assert 0.5 < run_page(view, run_id(ledger, "smoky"))["comparison"].similarity < 1

    ledger.accept("smoky", GUAIACOL.rt_s, mz=109, reason="the customer asks for it")
    assert "perhaps guaiacol Accepted by" in words(page(ledger, "smoky"))
