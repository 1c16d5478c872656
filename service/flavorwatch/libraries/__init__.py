"""Libraries of mass spectra: reading and writing MSP, and searching for a spectrum's name."""
