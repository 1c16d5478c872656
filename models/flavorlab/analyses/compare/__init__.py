"""Models side by side, in repeated cross-validation."""
