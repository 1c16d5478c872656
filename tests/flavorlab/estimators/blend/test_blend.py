import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from scipy.spatial.distance import cdist, pdist

from flavorlab.estimators.blend import process
from flavorlab.estimators.blend.distillation import distil
from flavorlab.estimators.blend.kernels import LEVELS, Block, negative_log_posterior
from flavorlab.estimators.blend.regressor import PRIOR_WEIGHTS, DefaultRegressor, blend_weights
from flavorlab.estimators.blend.scores import Scores
from flavorlab.estimators.blend.single_effects import single_effects
from flavorlab.estimators.blend.views import ScoreViews
from flavorlab.export.convert import export_model
from flavorwatch.scoring.session import Session


@pytest.fixture
def random():
    return np.random.default_rng(0)


def concentrations(random, rows, inputs):
    shared = random.normal(size=(rows, 3)) @ random.normal(size=(3, inputs))
    return np.exp(0.5 * shared + 0.4 * random.normal(size=(rows, inputs)))


def standard(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def fitted_process(rows, target, groups=None):
    scaling = Scores().fit(rows)
    scores = scaling.transform(rows)
    views = ScoreViews.of(scaling, scores)
    random = np.random.default_rng(0)
    return scaling, process.fit_process(views, scores, standard(target), groups, random)


def held_out_r(rows, target, train):
    model = DefaultRegressor().fit(rows[:train], target[:train])
    return np.corrcoef(model.predict(rows[train:]), target[train:])[0, 1]


@pytest.mark.parametrize("groups", [None, np.arange(30) // 3])
def test_the_gradient_is_that_of_the_cost(random, groups):
    rows = concentrations(random, 30, 4)
    scaling = Scores().fit(rows)
    scores = scaling.transform(rows)
    blocks = [Block.of(ScoreViews.of(scaling, scores), scores, random.normal(size=30), groups)] * 2
    at = random.normal(0, 0.5, len(LEVELS) + 12)
    numerical = [
        negative_log_posterior(at + step, blocks)[0] - negative_log_posterior(at - step, blocks)[0]
        for step in 1e-5 * np.eye(len(at))
    ]
    assert negative_log_posterior(at, blocks)[1] == pytest.approx(
        np.array(numerical) / 2e-5, abs=1e-5
    )


def test_an_exact_line_in_skewed_inputs_is_recovered(random):
    rows = concentrations(random, 160, 6)
    assert held_out_r(rows, rows @ random.normal(size=6), 100) > 0.999


def test_three_of_many_inputs_are_found(random):
    rows = random.normal(size=(260, 400))
    assert held_out_r(rows, rows[:, :3] @ [2, -2, 1.5] + random.normal(size=260), 60) > 0.9


def test_a_pure_interaction_is_learnt(random):
    rows = random.normal(size=(300, 8))
    assert held_out_r(rows, rows[:, 0] * rows[:, 1] + random.normal(0, 0.2, 300), 120) > 0.85


@pytest.mark.parametrize("shape", [(2, 3), (5, 1), (20, 3), (14, 200)])
def test_tiny_and_awkward_tables_export_faithfully(random, shape):
    rows = np.round(concentrations(random, *shape), 1)
    awkward = [np.full(len(rows), value) for value in (0.0, 7.1, -2.0, np.nan)]
    rows = np.column_stack([rows, -rows[:, 0], *awkward])
    model = DefaultRegressor().fit(rows, np.log(rows[:, 0] + 1))
    wild = np.vstack([rows, np.outer([np.nan, 0.0, -1e30, 1e30], np.ones(rows.shape[1]))])
    predicted = model.predict(wild)
    assert np.isfinite(predicted).all()
    exported = Session(export_model(model, rows.shape[1])).run(wild)
    assert exported[:, 0] == pytest.approx(predicted, abs=1e-5)


def test_a_constant_target_is_predicted(random):
    rows = random.normal(size=(24, 3))
    assert DefaultRegressor().fit(rows, np.full(24, 4.0)).predict(rows + 1) == pytest.approx(4.0)


def test_units_do_not_matter(random):
    rows = concentrations(random, 80, 5)
    target = np.log(rows[:, 0]) + random.normal(0, 0.3, 80)
    scaled = rows * [1e-9, 1e9, 1, 1e3, 1e-3]
    plain = DefaultRegressor().fit(rows[:50], target[:50]).predict(rows[50:])
    other = DefaultRegressor().fit(scaled[:50], 1e6 * target[:50]).predict(scaled[50:])
    assert other / 1e6 == pytest.approx(plain, abs=0.02)


def test_the_export_holds_no_training_row(random):
    rows = concentrations(random, 60, 40)
    model = DefaultRegressor().fit(rows, np.log(rows[:, 0]) ** 2)
    stored = onnx.load_from_string(export_model(model, 40)).graph.initializer
    [centres] = [numpy_helper.to_array(each) for each in stored if each.dims[1:] == [40]]
    scores = model.members_.scaling.transform(rows)
    assert cdist(centres * process.GRID, scores).min() > pdist(scores).min() / 2
    for tree in (each.tree_ for each in model.members_.forest.estimators_):
        assert tree.n_node_samples.min() >= 3


def test_distillation_keeps_the_function(random):
    rows = concentrations(random, 200, 10)
    target = np.sin(2 * np.log(rows[:, 0])) + random.normal(0, 0.2, 200)
    scaling, teacher = fitted_process(rows[:100], target[:100])
    scores = scaling.transform(rows[100:])
    assert np.std(teacher.surfaces(scores)) > 0.5
    assert np.std(distil(teacher, random).predict(scores) - teacher.predict(scores)) < 0.05


def test_a_long_table_is_fitted_in_blocks_that_use_every_row(random, monkeypatch):
    monkeypatch.setattr(process, "KERNEL_BLOCK_ROWS", 30)
    monkeypatch.setattr(process, "MEAN_BLOCK_ROWS", 70)
    rows = random.normal(size=(200, 2))
    target = np.sin(2 * rows[:, 0]) + rows[:, 1]
    scaling, fitted = fitted_process(rows, target)
    assert len(fitted.centres) == 200
    assert np.std(fitted.predict(scaling.transform(rows)) - standard(target)) < 0.1


def test_replicates_of_noise_are_not_taken_for_signal(random):
    groups = np.arange(90) // 3
    rows = random.normal(size=(30, 10))[groups] + random.normal(0, 0.02, (90, 10))
    target = random.normal(size=30)[groups]

    def explained(given):
        scaling, fitted = fitted_process(rows, target, given)
        return np.var(fitted.predict(scaling.transform(rows)))

    assert explained(groups) < explained(None) / 2


def test_only_skewed_columns_are_logged(random):
    normal = random.normal(size=500)
    rows = np.column_stack([np.exp(normal), 20 + normal, normal])
    assert np.corrcoef(Scores().fit_transform(rows).T, normal)[-1].min() > 0.995


def test_a_gap_is_filled_from_related_columns(random):
    rows = concentrations(random, 200, 30)
    scaling = Scores().fit(rows[:100])
    gappy = np.where(np.arange(30) < 6, np.nan, rows[100:])
    errors = scaling.transform(gappy) - scaling.transform(rows[100:])
    assert np.std(errors[:, :6]) < 0.7
    assert not errors[:, 6:].any()


def test_single_effects_leave_clear_slopes_unshrunk_and_share_between_twins(random):
    columns = standard(random.normal(size=(100, 50)))
    columns[:, 2] = columns[:, 1]
    target = 0.8 * columns[:, 0] - 0.6 * columns[:, 1] + random.normal(0, 0.05, 100)
    expected = np.append([0.8, -0.3, -0.3], np.zeros(47))
    assert single_effects(columns, target - target.mean()) == pytest.approx(expected, abs=0.02)


def test_weights_move_only_on_clear_evidence(random):
    alike = random.normal(size=(100, 1)) + random.normal(0, 0.1, (100, 4))
    assert blend_weights(alike) == pytest.approx(PRIOR_WEIGHTS, abs=0.05)
    weights = blend_weights(random.normal(size=(100, 4)) * [1, 0.05, 1, 1])
    assert weights[1] > 0.95
    assert weights.sum() == pytest.approx(1)
