"""Scoring on held-out rows, beside simple baselines."""
