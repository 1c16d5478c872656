"""One contract for every classifier, and what the default promises beyond it."""

import numpy as np
import onnxruntime
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import SVC

from flavorlab.estimators.classifiers.candidates import LabelledRows, held_out_scores
from flavorlab.estimators.classifiers.committee import BestCandidate, DefaultClassifier
from flavorlab.estimators.classifiers.entries import ENTRIES
from flavorlab.estimators.classifiers.linear import partial_least_squares, principal_discriminants
from flavorlab.estimators.classifiers.nonlinear import linear_machine
from flavorlab.estimators.classifiers.order import stage_order
from flavorlab.export.convert import export_model
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds

NAMES = np.array(list("qwertyuiop"))


def blobs(classes, each, inputs, *, gap=2.0, seed=0):
    """Return rows and labels, then 300 more of each to test on."""
    rng = np.random.default_rng(seed)
    codes = np.arange(classes * each + 300) % classes
    rows = rng.normal(size=(len(codes), inputs)) + gap * rng.normal(size=(classes, inputs))[codes]
    return rows[:-300], NAMES[codes[:-300]], rows[-300:], NAMES[codes[-300:]]


def exported(model, rows):
    session = onnxruntime.InferenceSession(export_model(model, rows.shape[1]))
    return session.run(None, {"rows": rows})[0]


def roughen(rows):
    """Make rounded concentrations, with a signed, a constant and an empty column, and gaps."""
    rough = np.column_stack([np.exp(rows / 2).round(2), rows[:, :3]])
    rough[:, -2:] = 7.0, np.nan
    rough[::7, 1] = np.nan
    return rough


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_learns_from_rough_rows_and_exports_exactly(entry, classes):
    rows, labels, new_rows, new_labels = blobs(classes, 12, 10)
    model = fit_model(entry.build(0), roughen(rows), labels, np.arange(len(rows)) // 2)
    new_rows = roughen(new_rows)
    assert np.mean(model.predict(new_rows) == new_labels) > 0.85
    np.testing.assert_allclose(exported(model, new_rows), model.predict_proba(new_rows), atol=1e-5)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_constant_inputs_give_no_confidence(entry):
    model = fit_model(entry.build(0), np.ones((8, 3)), NAMES[np.arange(8) % 2])
    np.testing.assert_allclose(model.predict_proba(np.ones((1, 3))), 0.5, atol=0.1)


def test_default_takes_ten_classes_of_three_samples_and_2000_inputs():
    rows, labels, new_rows, new_labels = blobs(10, 3, 2000, gap=0.4)
    assert DefaultClassifier().fit(rows, labels).score(new_rows, new_labels) > 0.95


def test_default_finds_two_inputs_that_matter_only_together():
    rows = np.random.default_rng(0).normal(size=(500, 15))
    labels = NAMES[(rows[:, 3] * rows[:, 8] > 0).astype(int)]
    model = DefaultClassifier().fit(rows[:200], labels[:200])
    assert model.score(rows[200:], labels[200:]) > 0.85
    np.testing.assert_allclose(exported(model, rows), model.predict_proba(rows), atol=1e-5)


def test_one_wild_training_row_does_not_flatten_the_probabilities():
    rows, labels, new_rows, _ = blobs(3, 15, 10)
    rows[0] = 30 * rows[1]
    model = fit_model(BestCandidate(principal_discriminants), rows, labels)
    assert np.median(model.predict_proba(new_rows).max(axis=1)) > 0.8


def test_default_is_as_confident_as_it_is_right():
    rows, labels, new_rows, new_labels = blobs(3, 50, 20, gap=0.3)
    model = DefaultClassifier().fit(rows, labels)
    confidence = model.predict_proba(new_rows).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(new_rows, new_labels), abs=0.08)


def test_replicates_of_noise_earn_no_confidence():
    rng = np.random.default_rng(0)
    oils = np.repeat(np.arange(40), 3)
    rows = rng.normal(size=(40, 100))[oils] + rng.normal(0, 0.05, (120, 100))
    model = DefaultClassifier().fit(rows, NAMES[oils % 2], oils)
    assert model.predict_proba(rng.normal(size=(200, 100))).max(axis=1).mean() < 0.7


def test_default_gains_from_the_order_of_stages():
    rng = np.random.default_rng(0)
    stages = np.arange(636) % 6
    rows = rng.normal(size=(636, 60)) + 0.3 * np.outer(stages, rng.normal(size=60))
    ordered, unordered = (
        DefaultClassifier().fit(rows[:36], labels[:36]).score(rows[36:], labels[36:])
        for labels in (np.char.add("stage ", stages.astype(str)), NAMES[stages])
    )
    assert ordered > unordered + 0.04


def test_a_class_of_one_group_stays_in_training():
    rows, labels, *_ = blobs(3, 6, 4)
    groups = np.where(labels == "q", -1, np.arange(18))
    training = LabelledRows(rows, np.unique(labels, return_inverse=True)[1], {}, None, 0)
    tested, _ = held_out_scores([linear_machine], training, groups, Folds())
    assert sorted(tested) == list(np.flatnonzero(labels != "q"))


def test_with_nothing_to_validate_on_the_default_claims_nothing():
    rows, labels, new_rows, _ = blobs(2, 3, 4)
    model = DefaultClassifier().fit(rows, labels, labels)
    np.testing.assert_allclose(model.predict_proba(new_rows), 0.5, atol=0.01)


@pytest.mark.parametrize("classes", [2, 5])
def test_duels_agree_with_libsvm_where_one_class_wins_them_all(classes):
    rows, labels, new_rows, _ = blobs(classes, 15, 6, gap=0.8)
    codes = np.unique(labels, return_inverse=True)[1]
    scores = next(linear_machine(LabelledRows(rows, codes, {}, None, 0)))[1].scores(new_rows)
    span = np.ptp(rows, axis=0)
    votes = SVC(kernel="linear").fit(rows / span, codes).predict(new_rows / span)
    clear = scores.max(axis=1) > 0.01
    assert clear.mean() > 0.8
    assert list(scores.argmax(axis=1)[clear]) == list(votes[clear])


def test_pls_da_matches_scikit_learn_and_outlasts_the_rank():
    rows, labels, new_rows, _ = blobs(3, 10, 6, gap=0.6)
    training = LabelledRows(rows, np.unique(labels, return_inverse=True)[1], {}, None, 0)
    scorers = [scorer for _, scorer in partial_least_squares(training)]
    for ours, rank in (scorers[2], 3), (scorers[-1], 6):
        peer = PLSRegression(rank, scale=False, tol=1e-14).fit(rows, training.membership)
        np.testing.assert_allclose(ours.scores(new_rows), peer.predict(new_rows), atol=1e-5)


def test_pc_lda_on_all_components_is_lda():
    rows, labels, new_rows, _ = blobs(3, 20, 6, gap=0.6)
    codes = np.unique(labels, return_inverse=True)[1]
    *_, (_, scorer) = principal_discriminants(LabelledRows(rows, codes, {}, None, 0))
    expected = LinearDiscriminantAnalysis().fit(rows, codes).predict(new_rows)
    assert list(scorer.scores(new_rows).argmax(axis=1)) == list(expected)


@pytest.mark.parametrize(
    "labels",
    [
        ["stage 2", "stage 9", "stage 10"],
        ["-2", "0.5", "3"],
        ["2016-11", "2016-12", "2017-01"],
        ["Green", "yellow", "Light orange", "orange"],
        ["unripe", "ripe", "over-ripe"],
        ["Sep", "October", "nov"],
        ["Stage II", "Stage IV", "Stage IX"],
    ],
)
def test_stages_are_put_in_order(labels):
    shuffled = sorted(labels, reverse=True)
    assert [shuffled[i] for i in stage_order(shuffled)] == labels


@pytest.mark.parametrize("labels", [["1", "2"], ["1", "2", "H"], ["A1", "B1", "C2"], list("abc")])
def test_other_labels_have_no_order(labels):
    assert stage_order(labels) is None
