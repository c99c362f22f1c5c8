"""Every speed figure. All of it takes about 35 minutes.

python -m benchmarks.speed [serving] [training] [growth] [width] [reading]
"""

import compileall
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import fitting, reading, serving, width

PARTS = {
    "serving": serving.measure,
    "training": fitting.measure,
    "growth": fitting.growth,
    "width": width.measure,
    "reading": reading.measure,
}

if __name__ == "__main__":
    for package in ("firedamp", "firedamp_models", "firedamp_training"):
        # As an installation does, and as the peers have been.
        compileall.compile_dir(Path(find_spec(package).origin).parent, quiet=1)
    for part in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
