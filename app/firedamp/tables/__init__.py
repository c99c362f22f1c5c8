"""Ledgers as people keep them: the one reader, and the writers."""
