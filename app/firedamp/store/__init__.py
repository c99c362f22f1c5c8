"""Stored versions, the models in service, and a mine's own limits."""
