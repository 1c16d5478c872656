import numpy as np
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import ConvergenceWarning

from flavorlab.estimators.metabolomic import gibbs
from flavorlab.estimators.metabolomic.bayesian import BayesianRegression
from flavorlab.estimators.metabolomic.gibbs import Prior, inverse_gaussian, sample_effects
from flavorlab.estimators.metabolomic.linear import PartialLeastSquares
from flavorlab.estimators.metabolomic.relevance_vectors import RelevanceVectors
from flavorlab.estimators.metabolomic.rkhs import KernelBlup
from flavorlab.estimators.metabolomic.standardised import Standardised
from flavorlab.estimators.metabolomic.trees import Forest
from flavorlab.estimators.metabolomic.tuning import TunedRegressor
from flavorlab.validation.folds import Folds
from flavorwatch.errors import UserError
from flavorwatch.tables.reading import read_table

BGLR_NAMES = dict(zip(Prior, ["BRR", "BL", "BayesA", "BayesB", "BayesC"], strict=True))


def simulated(n, p, noise=0.5):
    """Centred rows and a centred target that follows the first two columns."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(n, p))
    target = rows[:, 0] - rows[:, 1] + noise * random.normal(size=n)
    return rows - rows.mean(axis=0), target - target.mean()


def exact_ridge_effects(rows, target):
    """The posterior mean by quadrature over the two variances."""
    n, df = len(target), gibbs.PRIOR_DF
    left, singular, right = np.linalg.svd(rows, full_matrices=False)
    along, scale = left.T @ target, target.var(ddof=1) * gibbs.PRIOR_R2 * (df + 2)
    noise, effect = (g.reshape(-1, 1) for g in np.meshgrid(*[np.geomspace(1e-4, 1e2, 150)] * 2))
    total = noise + effect * singular**2
    deviance = (
        (np.log(total) + along**2 / total).sum(axis=1, keepdims=True)
        + (n - 1 - len(singular) + df) * np.log(noise)
        + (target @ target - along @ along + scale) / noise
        + df * np.log(effect)
        + scale / rows.var(axis=0).sum() / effect
    )
    weights = np.exp((deviance.min() - deviance) / 2).ravel()
    return weights @ (effect * singular * along / total) @ right / weights.sum()


@pytest.mark.parametrize("shape", [(40, 8), (12, 30)], ids=["on X'X", "on the rows"])
def test_the_sampler_finds_the_exact_posterior(shape):
    rows, target = simulated(*shape)
    posterior = sample_effects(rows, target, Prior.RIDGE, 30_000, np.random.default_rng(0))
    np.testing.assert_allclose(posterior.mean, exact_ridge_effects(rows, target), atol=0.01)


@pytest.mark.parametrize("prior", [p for p in Prior if p is not Prior.RIDGE])
def test_the_other_priors_find_few_effects_better_than_ridge(prior):
    rows, target = simulated(40, 30)
    truth = np.r_[1, -1, np.zeros(28)]
    ridge, other = (BayesianRegression(p).fit(rows, target).coef_ for p in (Prior.RIDGE, prior))
    assert ((other - truth) ** 2).sum() < 0.7 * ((ridge - truth) ** 2).sum()


@pytest.mark.parametrize("prior", Prior)
def test_the_effects_are_bglrs(prior, data):
    tomato = read_table(data / "tables/flavor/tomato.csv")
    bglr = read_table(data / "tables/flavor/bglr_effects_tomato_sweetness.csv")
    rows = np.column_stack([tomato.numbers(name) for name in bglr.texts("compound")])
    fitted = Standardised(BayesianRegression(prior)).fit(rows, tomato.numbers("sweetness"))
    line = stats.linregress(bglr.numbers(BGLR_NAMES[prior]), fitted.model_.coef_)
    assert line.rvalue > 0.99
    assert line.slope == pytest.approx(1, abs=0.05)


def test_a_chain_that_has_not_converged_says_so():
    rows, target = simulated(200, 3, noise=0.01)
    rows[:, 2] = rows[:, 0]
    with pytest.warns(ConvergenceWarning, match="400 iterations"):
        assert BayesianRegression(Prior.BAYES_A, iterations=100).fit(rows, target).rhat_ > 1.05


@pytest.mark.parametrize(
    ("mean", "expected"), [(2.0, stats.invgauss(2 / 5, scale=5)), (1e18, stats.levy(scale=5))]
)
def test_inverse_gaussian_draws_hold_even_for_an_effect_of_almost_nothing(mean, expected):
    random = np.random.default_rng(0)
    draws = [inverse_gaussian(mean, 5.0, random) for _ in range(3000)]
    assert stats.kstest(draws, expected.cdf).pvalue > 0.01


def test_the_pls_path_chooses_as_separate_fits_would():
    rows, target = simulated(40, 12)
    errors = [
        sum(
            (
                (PLSRegression(k, scale=False).fit(rows[a], target[a]).predict(rows[b]) - target[b])
                ** 2
            ).sum()
            for a, b in Folds(5).split(rows, target)
        )
        for k in range(1, 11)
    ]
    assert PartialLeastSquares().fit(rows, target).model_.n_components == np.argmin(errors) + 1


def test_tuning_keeps_groups_apart():
    rows, groups = np.arange(30.0)[:, None], np.arange(30) // 3
    sides = []

    def path(train, target, held):
        sides.append((set(train[:, 0] // 3), set(held[:, 0] // 3)))
        return [np.zeros(len(held)), held[:, 0]]

    assert (
        TunedRegressor().least_error(["wrong", "right"], path, rows, rows[:, 0], groups) == "right"
    )
    assert [train & held for train, held in sides] == [set()] * 5


def test_gblup_finds_the_ratio_of_noise_to_signal():
    random = np.random.default_rng(0)
    markers = random.normal(size=(300, 100))
    trait = markers @ random.normal(size=100) + random.normal(scale=5, size=300)
    model = KernelBlup("linear").fit(markers - markers.mean(axis=0), trait - trait.mean())
    assert model.model_.alpha == pytest.approx(25, rel=0.3)


def test_few_vectors_are_relevant():
    assert len(RelevanceVectors().fit(*simulated(100, 2)).vectors_) < 20


def test_a_forest_tries_many_inputs_where_few_matter():
    assert Forest().fit(*simulated(80, 30, noise=0.1)).model_.max_features == 0.7


def test_a_constant_target_is_refused():
    with pytest.raises(UserError, match="the target is constant"):
        Standardised(KernelBlup()).fit(simulated(10, 2)[0], np.ones(10))
