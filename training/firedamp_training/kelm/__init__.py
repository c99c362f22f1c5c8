"""Fitting a KELM to complete rows: by the default method, or as the papers do."""
