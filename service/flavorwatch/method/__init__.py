"""The method file, and what follows from it: calibrations, retention indices and amounts."""
