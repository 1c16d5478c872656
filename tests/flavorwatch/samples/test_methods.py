import pytest
from support.lab import METHOD

from flavorwatch.method.loading import parse_method
from flavorwatch.samples.methods import Assignment, Clues, assign
from flavorwatch.samples.sheet import Role


def offered(**acquisition_methods):
    texts = (
        f"acquisition_methods = {list(own)}\n{METHOD.replace('citrus', name)}"
        for name, own in acquisition_methods.items()
    )
    return [(parse_method(text, ""), False) for text in texts]


ONE, TWO = offered(lemon=()), offered(lemon=(), orange=())
LISTING = offered(lemon=("OIL.M", "BOTH.M"), orange=("JUICE", "BOTH.M"))


@pytest.mark.parametrize(
    ("methods", "values", "acquired_with", "own"),
    [
        (ONE, {}, None, "lemon"),
        (ONE, {}, "xyz.M", "lemon"),
        (ONE, {"Method": "xyz.M"}, None, "lemon"),
        (ONE, {"Method": "xyz"}, "XYZ.M", "lemon"),
        (ONE, {"Instrument Method": "xyz"}, None, "lemon"),
        (ONE, {"method": "orange"}, None, None),
        (ONE, {"method": "orange"}, "lemon.M", None),
        (offered(lemon=("OIL.M",)), {}, "xyz.M", None),
        (TWO, {}, None, None),
        (TWO, {}, "xyz.M", None),
        (TWO, {"Method": "ORANGE"}, "lemon.M", "orange"),
        (TWO, {"Method File": "D:\\methods\\Orange.qgm"}, None, "orange"),
        (TWO, {"Method": "xyz.M"}, "lemon.M", "lemon"),
        (LISTING, {}, "juice.m", "orange"),
        (LISTING, {"Acq. Method": "OIL.M"}, None, "lemon"),
        (LISTING, {"Method": "BOTH.M"}, None, None),
        (offered(lemon=("OIL.M",), orange=()), {}, "third.M", None),
    ],
)
def test_a_sample_goes_to_one_method_or_waits(methods, values, acquired_with, own):
    given = assign(methods, Clues(Role.SAMPLE, values, acquired_with))
    assert (given.own, bool(given.doubt)) == (own, own is None)


def test_a_worklist_that_names_the_only_method_in_one_row_means_another_in_the_next():
    clues = Clues(Role.QC, {"Method": "orange.M"}, "orange.M", {"lemon.M", "orange.M"})
    given = assign(ONE, clues)
    assert (given.own, given.names) == (None, ())


def test_blanks_and_ladders_serve_every_method_that_they_may_be_for():
    both = "lemon", "orange"
    assert assign(LISTING, Clues(Role.BLANK, {}, "BOTH.M")).sharing == both
    assert assign(TWO, Clues(Role.LADDER, {})) == Assignment(both)
    assert assign(LISTING, Clues(Role.LADDER, {}, "third.M")).doubt
