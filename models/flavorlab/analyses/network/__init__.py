"""Dependency networks: skeletons, stability selection and edge directions."""
