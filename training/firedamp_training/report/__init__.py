"""The printable HTML report: one file, with no script and nothing fetched."""

from firedamp_training.report.page import render_reports

__all__ = ["render_reports"]
