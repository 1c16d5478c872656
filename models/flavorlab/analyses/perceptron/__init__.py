"""Classes by perceptrons, in double cross-validation."""
