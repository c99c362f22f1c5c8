"""Firedamp beside the papers' other systems and the standard learners."""
