"""Has drainage worked? Each unit by its own check, and then beside its neighbours."""
