"""What `running_high` catches on real face readings, and at what cost.

python -m benchmarks.running_level DATA, where DATA holds ledgers/face_sequences.csv.
"""

import csv
import io
import subprocess
import sys
from itertools import groupby, pairwise, product
from pathlib import Path

import numpy as np

LIMITS = {"cuttings": 6, "delta_h2_pa": 200, "k1": 0.5, "q_l_min": 5}
MOST_FLAGGED = 0.1  # of the readings that precede none over the limit


def pairs(rows):
    """Each reading under the limits, and whether the next of its face is over one."""
    for _, face in groupby(rows, lambda row: (row["mine"], row["seam"], row["face"])):
        for row, following in pairwise(face):
            if row["indices"] != "over_limit":
                yield row, following["indices"] == "over_limit"


def flagged_shares(rows, code="running_high"):
    flagged, precedes = np.array([(code in r["warnings"], over) for r, over in pairs(rows)]).T
    return flagged[precedes].mean(), flagged[~precedes].mean()


def levels(rows, weight, cap):
    level = None
    for before, row in pairwise([None, *rows]):
        share = min(cap, max(float(row[name] or 0) / limit for name, limit in LIMITS.items()))
        is_first = before is None or before["face"] != row["face"]
        row["level"] = level = share if is_first else level + weight * (share - level)
    return np.array([row["level"] for row, _ in pairs(rows)])


def held_out(rows):
    """The weight, the cap and the threshold are chosen on the other folds' faces."""
    folds, over = np.array([(int(row["fold"]), over) for row, over in pairs(rows)]).T
    over, flagged = over.astype(bool), np.zeros(len(over), dtype=bool)
    grid = [
        levels(rows, *each) for each in product((0.1, 0.15, 0.2, 0.25, 0.3, 0.5), (1, 1.5, 2, 3))
    ]
    for fold in set(folds):
        train = folds != fold
        flags = [each > np.quantile(each[train & ~over], 1 - MOST_FLAGGED) for each in grid]
        flagged[~train] = max(flags, key=lambda each: each[train & over].mean())[~train]
    return flagged[over].mean(), flagged[~over].mean(), over.sum(), len(over)


if __name__ == "__main__":
    table = Path(sys.argv[1]) / "ledgers/face_sequences.csv"
    command = [sys.executable, "-m", "firedamp", "assess", "face", table]
    answered = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    found = list(csv.DictReader(io.StringIO(answered)))
    print("held out: {:.1%} caught, {:.1%} of the others; {} of {}".format(*held_out(found)))
    for name in ("running_high", "near_face_limit"):
        print("{}: {:.1%} caught, {:.1%} of the others".format(name, *flagged_shares(found, name)))
