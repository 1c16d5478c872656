import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LassoLarsIC, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from flavorlab.algebra import standardise
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.entry_order import entry_order
from flavorlab.estimators.sparse.first import FirstToEnter
from flavorlab.estimators.sparse.path import penalty_path
from flavorlab.estimators.sparse.penalized import PenalizedRegression
from flavorlab.estimators.sparse.scores import degrees_of_freedom, hat_accuracy, leverages
from flavorlab.estimators.sparse.stepwise import StepwiseRegression
from flavorwatch.tables.reading import read_table


def problem(rows=80, count=12, seed=0):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(rows, count)) + 0.5 * rng.normal(size=(rows, 1))
    target = inputs[:, :3] @ [3.0, -2.0, 1.2] + rng.normal(size=rows)
    return standardise(inputs), standardise(target)


@pytest.mark.parametrize("ridge_share", [0, 0.25, 0.5, 0.75])
def test_the_path_solves_the_papers_objective(ridge_share):
    inputs, target = problem()
    path = penalty_path(inputs, target, ridge_share)
    assert not path.weights[0].any()
    assert path.weights[1].any()
    for penalty, weights in zip(path.penalties[5::20], path.weights[5::20], strict=True):
        alpha = penalty * (1 + ridge_share) / (2 * len(target))
        oracle = ElasticNet(alpha, l1_ratio=(1 - ridge_share) / (1 + ridge_share), tol=1e-10)
        assert weights == pytest.approx(oracle.fit(inputs, target).coef_, abs=1e-4)


@pytest.mark.parametrize("ridge", [0.0, 25.0])
def test_the_hat_matrix_gives_what_refitting_without_each_row_does(ridge):
    inputs, target = problem(rows=30, count=5)
    model = Ridge(ridge)
    refitted = cross_val_predict(model, inputs, target, cv=LeaveOneOut())
    errors = target - model.fit(inputs, target).predict(inputs)
    expected = 1 - np.mean((target - refitted) ** 2)
    assert hat_accuracy(errors, leverages(inputs, ridge)) == pytest.approx(expected)


def test_degrees_of_freedom_count_the_lassos_variables_and_shrink_under_a_ridge():
    inputs, target = problem()
    lasso, net = (PenalizedRegression(a, Criterion.BIC).fit(inputs, target) for a in (0, 0.75))
    assert lasso.df_ == pytest.approx(np.count_nonzero(lasso.weights_))
    active = inputs[:, net.weights_ != 0]
    eigenvalues = np.linalg.eigvalsh(active.T @ active)
    ridge = 0.75 * net.path_.penalties[net.chosen_]
    assert net.df_ == pytest.approx((eigenvalues / (eigenvalues + ridge)).sum())


def test_bic_chooses_the_variables_that_scikit_learn_does():
    inputs, target = problem(rows=300)
    ours = PenalizedRegression(criterion=Criterion.BIC).fit(inputs, target).weights_
    assert ((ours != 0) == (LassoLarsIC("bic").fit(inputs, target).coef_ != 0)).all()


@pytest.mark.parametrize(
    "model", [StepwiseRegression(), PenalizedRegression(criterion=Criterion.BIC)]
)
def test_more_inputs_than_rows_are_not_fitted_to_the_noise(model):
    inputs, target = problem(rows=50, count=300)
    chosen = set(np.flatnonzero(model.fit(inputs, target).weights_))
    assert {0, 1} <= chosen
    assert len(chosen) <= 6
    noise = np.random.default_rng(1).normal(size=50)
    assert np.count_nonzero(model.fit(inputs, noise).weights_) <= 1


def test_stepwise_drops_a_proxy_once_its_sources_are_in():
    rng = np.random.default_rng(0)
    sources = rng.normal(size=(200, 2))
    proxy = sources.sum(axis=1) + 0.6 * rng.normal(size=200)
    target = sources.sum(axis=1) + 0.2 * rng.normal(size=200)
    model = StepwiseRegression().fit(np.column_stack([sources, proxy]), target)
    assert [step[:2] for step in model.steps_[::3]] == [(2, True), (2, False)]
    assert model.weights_[2] == 0


def test_the_first_to_enter_pass_over_copies_and_constants():
    inputs, target = problem()
    padded = np.column_stack([inputs, inputs[:, 0], np.ones(len(target))])
    weights = FirstToEnter(3).fit(padded, target).weights_
    assert sorted(np.flatnonzero(weights) % 12) == [0, 1, 2]
    assert sorted(entry_order(inputs, target, 99)) == list(range(12))


def test_the_diabetes_table_gives_the_published_order_and_stepwise_model(data):
    table = read_table(data / "tables" / "diabetes" / "diabetes.csv")
    names = np.array(table.columns[:-1])
    inputs, target = np.column_stack([table.numbers(name) for name in names]), table.numbers("y")
    order = entry_order(standardise(inputs), standardise(target), 10)
    assert " ".join(names[order]) == "bmi ltg map hdl sex glu tc tch ldl age"
    weights = StepwiseRegression().fit(inputs, target).weights_
    assert " ".join(names[weights != 0]) == "sex bmi map tc ldl ltg"


@pytest.mark.parametrize("columns", [0, 5, 40])
@pytest.mark.parametrize("ridge", [0.0, 3.0])
def test_the_degrees_of_freedom_are_the_sum_of_the_leverages(columns, ridge):
    active = np.random.default_rng(0).normal(size=(20, columns)).repeat(2, axis=1)
    assert degrees_of_freedom(active, ridge) == pytest.approx(leverages(active, ridge).sum())
