"""An assessment's outputs as JSON replies or as columns."""
