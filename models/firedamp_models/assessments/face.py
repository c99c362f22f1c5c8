"""May this face advance? By the rules alone, from each shift's drill-cuttings readings."""

import re

from firedamp_models.assessments.base import Assessment
from firedamp_models.assessments.outputs import ERROR, REASONS, VERDICT, WARNINGS
from firedamp_models.domain import fields as f
from firedamp_models.domain.roles import Role

# Our own early warnings; the rules have none.
NEAR = 0.9
RISES = 3
_UNCOVERING = re.compile(r"揭煤|揭\w{0,8}煤|石门$|cross-?cut$", re.IGNORECASE)


FACE_FIELDS = (*f.FACE_INDICES, *f.FACE_CONDITIONS, f.PRECURSOR)
FACE_ROLES = (Role.MINE, Role.HOLE)


class Face(Assessment):
    outputs = (VERDICT, REASONS, WARNINGS, ERROR)
