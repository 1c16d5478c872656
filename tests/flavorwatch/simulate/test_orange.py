import numpy as np

from flavorwatch.analysis.analyse import analyse
from flavorwatch.method.results import CompoundStatus
from flavorwatch.simulate.orange import STAGES, orange_method, orange_oil, simulate_orange


def test_the_method_finds_all_22_peaks_at_their_heights():
    analysis, _ = analyse(simulate_orange("yellow", 1000), orange_method())
    assert [each.status for each in analysis.signals] == [CompoundStatus.FOUND] * 22
    ratios = [
        found.height / (true.height * sum(s for mz, s in true.ion_shares.items() if mz >= 50))
        for found, true in zip(analysis.signals, orange_oil("yellow", 1000), strict=True)
    ]
    np.testing.assert_allclose(ratios / np.median(ratios), 1, atol=0.12)


def test_some_compounds_rise_and_then_fall():
    means = [np.mean([orange_oil(s, oil)[18].height for oil in range(50)]) for s in STAGES]
    assert means[0] < means[1] < means[2] > means[3]
