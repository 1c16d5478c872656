"""Prediction from markers against prediction from chemistry."""
