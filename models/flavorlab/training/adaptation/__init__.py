"""Fitting a finished bundle to another lab, season or panel, without its training rows."""
