"""Accuracy against the number of samples trained on."""
