"""The few compounds worth measuring."""
