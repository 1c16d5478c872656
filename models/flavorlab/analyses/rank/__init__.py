"""Genotypes in order of their predicted ratings."""
