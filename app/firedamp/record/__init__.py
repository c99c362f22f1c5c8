"""The mine's record, and the board that is made from it.

Only `record.py` and what it imports need a database library, so nothing is imported here.
"""
