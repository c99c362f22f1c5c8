"""Every speed figure. All of it takes about 35 minutes.

python -m benchmarks.speed [serving] [training] [growth] [width]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import fitting, serving, width

PARTS = {
    "serving": serving.measure,
    "training": fitting.measure,
    "growth": fitting.growth,
    "width": width.measure,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
