"""Printable pages: self-contained, with no script, and wholly in one language."""
