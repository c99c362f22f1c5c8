"""Measurements of Firedamp beside its peers. Run each as `python -m benchmarks.NAME`."""
