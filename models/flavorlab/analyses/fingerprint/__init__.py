"""How the classes' mass spectra differ."""
