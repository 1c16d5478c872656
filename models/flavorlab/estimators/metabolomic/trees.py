"""The three tree ensembles."""

from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from xgboost import XGBRegressor

from flavorlab.estimators.metabolomic.tuning import TunedRegressor
from flavorlab.validation.folds import Groups, group_numbers
from flavorwatch.arrays import Floats

# The paper tries 10 to 50 of 68 inputs at each split.
INPUT_SHARES = (0.15, 0.35, 0.7)
TRIAL_TREES, FOREST_TREES = 50, 250
BOOSTING_ROUNDS = range(1, 401)


class Forest(TunedRegressor):
    """A random forest whose share of inputs at a split is chosen by out-of-bag error.

    A row's group mates are in the bag, so with groups the choice takes inner folds instead.
    """

    def tune(self, X: Floats, y: Floats, groups: Groups) -> RandomForestRegressor:
        def forest(share: float, trees: int = TRIAL_TREES) -> RandomForestRegressor:
            return RandomForestRegressor(
                trees, max_features=share, min_samples_split=6, random_state=self.seed
            )

        def path(rows: Floats, target: Floats, held: Floats) -> list[Floats]:
            trees = TRIAL_TREES // 2
            return [forest(share, trees).fit(rows, target).predict(held) for share in INPUT_SHARES]

        if group_numbers(groups, len(y)).max() + 1 < len(y):
            return forest(self.least_error(INPUT_SHARES, path, X, y, groups), FOREST_TREES)
        trials = [forest(share).set_params(oob_score=True).fit(X, y) for share in INPUT_SHARES]
        best = max(trials, key=lambda trial: trial.oob_score_)
        return best.set_params(n_estimators=FOREST_TREES, oob_score=False, warm_start=True)


class Boosting(TunedRegressor):
    """Stochastic gradient boosting from the middle of the paper's grid, with the rounds tuned."""

    inner_folds = 3

    def tune(self, X: Floats, y: Floats, groups: Groups) -> GradientBoostingRegressor:
        model = GradientBoostingRegressor(
            n_estimators=BOOSTING_ROUNDS[-1],
            learning_rate=0.02,
            max_depth=None,
            max_leaf_nodes=8,
            min_samples_leaf=5,
            subsample=0.5,
            max_features=0.3,
            random_state=self.seed,
        )

        def path(rows: Floats, target: Floats, held: Floats) -> list[Floats]:
            return list(model.fit(rows, target).staged_predict(held))

        rounds = self.least_error(BOOSTING_ROUNDS, path, X, y, groups)
        return model.set_params(n_estimators=rounds)


def xgboost(seed: int) -> XGBRegressor:
    """Return XGBoost with the paper's fixed settings, but for the number of trees.

    The paper averages 20 trees in each of 1,000 rounds at a rate of 0.1. Single trees at a
    lower rate smooth out the subsampling as well, in a tenth of the time.
    """
    return XGBRegressor(
        n_estimators=1500,
        learning_rate=0.02,
        max_depth=2,
        subsample=0.5,
        gamma=0.01,
        min_child_weight=5,
        reg_lambda=0.0075,
        reg_alpha=0.2,
        max_bin=64,
        n_jobs=1,
        random_state=seed,
    )
