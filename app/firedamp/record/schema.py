"""The record's tables. Rows are only added, but for the removal of a key and one cache.

Writers take turns and number their own rows, so ids grow in the order of commits. The record as
it stood after any change is therefore all the rows up to that change's last ids.
"""

from sqlalchemy import (
    BigInteger,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

FORMAT = "2"  # the newest revision in `migrations`
metadata = MetaData()
# The few of the faces' entries that state an outburst, a precursor, a content or a pressure. SQLite
# uses their index only for a query that repeats this very text.
GAS_AT_FACES = text(
    "kind = 'face' AND (reading LIKE '%\"outburst\"_true%'"
    " OR reading LIKE '%\"precursor\"_true%'"
    " OR reading LIKE '%\"gas_%' OR reading LIKE '%\"residual_%')"
)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True, autoincrement=False)


def _refers(name: str, table: str, *, nullable: bool = False, unique: bool = False) -> Column[int]:
    key = ForeignKey(f"{table}.id")
    return Column(name, Integer, key, nullable=nullable, unique=unique)


# One for each request or command that changed anything. It is written last, and no foreign key
# names it, as SQLite would then scan all the entries for each new one.
changes = Table(
    "changes",
    metadata,
    _id(),
    Column("at", Text, nullable=False, index=True),
    Column("by", Text, nullable=False),
    Column("last_names", Integer, nullable=False),
    Column("last_entry", Integer, nullable=False),
    Column("last_void", Integer, nullable=False),
    Column("configured_at", Text, nullable=False),  # when keys, answers, places or limits changed
)
# Each spelling of a place that rows of a kind have used.
names = Table(
    "names",
    metadata,
    _id(),
    Column("kind", Text, nullable=False),
    Column("names", Text, nullable=False),  # JSON, which escapes what PostgreSQL's text cannot hold
)
entries = Table(
    "entries",
    metadata,
    _id(),
    Column("change_id", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    _refers("names_id", "names"),
    Column("position", BigInteger),  # its day; with no date, its cycle
    Column("source", Text),  # the file and sheet
    Column("line", Integer),
    Column("cells", Text, nullable=False),  # JSON: as typed, by header
    Column("reading", Text, nullable=False),  # JSON: as read, by field, in the field's unit
    Column("doubts", Text),  # JSON: why it is pending
    Index("entries_by_place", "names_id", "position"),
    Index("entries_by_kind", "kind", "id"),
    Index(
        "entries_in_doubt",
        "id",
        sqlite_where=text("doubts IS NOT NULL"),
        postgresql_where=text("doubts IS NOT NULL"),
    ),
    Index(
        "entries_of_gas_at_faces",
        "kind",
        "id",
        sqlite_where=GAS_AT_FACES,
        postgresql_where=GAS_AT_FACES,
    ),
)
voids = Table(
    "voids",
    metadata,
    _id(),
    Column("change_id", Integer, nullable=False),
    _refers("entry_id", "entries", unique=True),
    Column("reason", Text, nullable=False),
    _refers("successor_id", "entries", nullable=True),  # the entry that says what it meant
)
# What came of each request that bore an Idempotency-Key.
requests = Table(
    "requests",
    metadata,
    Column("key", Text, primary_key=True),  # a digest of it and its sender's name
    Column("digest", Text, nullable=False),
    Column("entries", Text, nullable=False),  # JSON
)
limits = Table(
    "limits",
    metadata,
    Column("name", Text, primary_key=True),
    Column("since", Text, primary_key=True),
    Column("limits", Text, nullable=False),  # JSON
)
keys = Table(
    "keys",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("added_at", Text, nullable=False),
    Column("removed_at", Text),
)
# A cache: see saved_pasts.py.
pasts = Table(
    "pasts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("digest", Text, nullable=False),
    Column("past", LargeBinary, nullable=False),
)
