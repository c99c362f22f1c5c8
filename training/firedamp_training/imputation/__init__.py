"""Fitting the imputer. The target is never among its inputs."""
