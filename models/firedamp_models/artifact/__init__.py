"""A model, its card, and the file that holds both."""

from firedamp_models.artifact.files import DEMOS, FORMAT, MODEL_FILE, load, pack
from firedamp_models.artifact.layout import FORMAT_VERSION

__all__ = ["DEMOS", "FORMAT", "FORMAT_VERSION", "MODEL_FILE", "load", "pack"]
