"""The peers, each in an environment of its own, as they pin libraries against one another."""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parent / ".peers"
REQUIREMENTS = {
    "mealpy": ["mealpy==3.0.3", "scikit-learn"],
    "mlserver": ["mlserver==1.7.1", "mlserver-sklearn==1.7.1", "httptools"],
    "bentoml": ["bentoml==1.4.40", "scikit-learn", "uvloop", "httptools"],
    "fastapi": ["fastapi", "uvicorn", "uvloop", "httptools", "scikit-learn"],
}
# No telemetry, and one BLAS thread, which is the fastest setting for every peer at these sizes.
QUIET = os.environ | {
    "BENTOML_DO_NOT_TRACK": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


def program(peer, name="python"):
    folder = ENVIRONMENTS / peer
    if not (folder / "ready").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]  # pip cannot resolve MLServer's pins
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run(
            [*uv, "pip", "install", "--compile-bytecode", "--python", folder, *REQUIREMENTS[peer]],
            check=True,
        )
        (folder / "ready").touch()
    return folder / "bin" / name


def run_in(peer, script, given):
    """Run a script of this folder with JSON in and JSON out."""
    command = [program(peer), HERE / script]
    return json.loads(subprocess.check_output(command, input=json.dumps(given).encode(), env=QUIET))
