"""Fitted models, as arrays, and the arithmetic that answers with them."""
