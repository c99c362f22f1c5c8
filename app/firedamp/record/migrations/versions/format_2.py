"""An index of the faces' entries that speak of the seam's gas."""

from alembic import op
from sqlalchemy import text

revision, down_revision = "2", "1"


def upgrade() -> None:
    where = text(
        "kind = 'face' AND (reading LIKE '%\"outburst\"_true%'"
        " OR reading LIKE '%\"precursor\"_true%'"
        " OR reading LIKE '%\"gas_%' OR reading LIKE '%\"residual_%')"
    )
    op.create_index(
        "entries_of_gas_at_faces",
        "entries",
        ["kind", "id"],
        sqlite_where=where,
        postgresql_where=where,
    )
