"""Compounds that vary together."""
