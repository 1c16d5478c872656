"""The two neural networks, each with one hidden layer."""

from itertools import product

import numpy as np
from sklearn.neural_network import MLPRegressor

from flavorlab.estimators.metabolomic.tuning import TunedRegressor
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats

SIZES, DECAYS = (5, 10), (2.5, 5.0, 7.5)
EVIDENCE_NEURONS, EVIDENCE_ROUNDS, DECAY_RANGE = 2, 20, (1e-2, 1e3)


class NeuralNet(TunedRegressor):
    """Logistic neurons, with their number and the weight decay tuned, as in R's `nnet`."""

    def tune(self, X: Floats, y: Floats, groups: Groups) -> MLPRegressor:
        models = [_network("logistic", *pair, self.seed) for pair in product(SIZES, DECAYS)]

        def path(rows: Floats, target: Floats, held: Floats) -> list[Floats]:
            return [model.fit(rows, target).predict(held) for model in models]

        return self.least_error(models, path, X, y, groups)


class BayesianNeuralNet(TunedRegressor):
    """Two tanh neurons whose weight decay maximises the evidence, as in R's `brnn`.

    Training alternates with MacKay's update of the decay from the effective number of weights.
    """

    def tune(self, X: Floats, y: Floats, groups: Groups) -> MLPRegressor:
        model = _network("tanh", EVIDENCE_NEURONS, 10.0, self.seed).set_params(warm_start=True)
        for _ in range(EVIDENCE_ROUNDS):
            errors = model.fit(X, y).predict(X) - y
            curvatures = np.linalg.svdvals(_jacobian(model, X)) ** 2
            effective = (curvatures / (curvatures + model.alpha)).sum()
            weight_squares = sum((layer**2).sum() for layer in model.coefs_)
            noise = errors @ errors / (len(y) - effective)
            previous = model.alpha
            model.alpha = np.clip(noise * effective / max(weight_squares, 1e-12), *DECAY_RANGE)
            if abs(model.alpha / previous - 1) < 0.02:
                break
        return model


def _network(activation: str, size: int, decay: float, seed: int) -> MLPRegressor:
    return MLPRegressor(
        hidden_layer_sizes=(size,),
        activation=activation,
        alpha=decay,
        solver="lbfgs",
        tol=1e-3,
        random_state=seed,
    )


def _jacobian(model: MLPRegressor, X: Floats) -> Floats:
    """Return the derivatives [rows, weights] of the output by the weights that decay."""
    hidden = np.tanh(X @ model.coefs_[0] + model.intercepts_[0])
    slopes = (1 - hidden**2) * model.coefs_[1].T
    return np.hstack([hidden, (X[:, :, None] * slopes[:, None]).reshape(len(X), -1)])
