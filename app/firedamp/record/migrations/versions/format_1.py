"""The first format."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, LargeBinary, Text, text

revision, down_revision = "1", None


def upgrade() -> None:
    def numbered(table: str, *columns: Column[Any]) -> None:
        own = Column("id", Integer, primary_key=True, autoincrement=False)
        op.create_table(table, own, *columns)

    def refers(
        name: str, table: str, *, nullable: bool = False, unique: bool = False
    ) -> Column[int]:
        key = ForeignKey(f"{table}.id")
        return Column(name, Integer, key, nullable=nullable, unique=unique)

    def texts(*names: str, **more: Any) -> list[Column[str]]:
        return [Column(name, Text, nullable=False, **more) for name in names]

    last_ids = (Column(f"last_{of}", Integer, nullable=False) for of in ("names", "entry", "void"))
    numbered("changes", *texts("at", index=True), *texts("by", "configured_at"), *last_ids)
    numbered("names", *texts("kind", "names"))
    numbered(
        "entries",
        Column("change_id", Integer, nullable=False),
        refers("names_id", "names"),
        Column("position", BigInteger),
        Column("source", Text),
        Column("line", Integer),
        Column("doubts", Text),
        *texts("kind", "reading", "cells"),
    )
    numbered(
        "voids",
        Column("change_id", Integer, nullable=False),
        refers("entry_id", "entries", unique=True),
        refers("successor_id", "entries", nullable=True),
        *texts("reason"),
    )
    op.create_table("requests", *texts("key", primary_key=True), *texts("digest", "entries"))
    op.create_table("limits", *texts("name", "since", primary_key=True), *texts("limits"))
    op.create_table(
        "keys",
        *texts("digest", primary_key=True),
        *texts("name", "role", "added_at"),
        Column("removed_at", Text),
    )
    op.create_table(
        "pasts",
        *texts("key", primary_key=True),
        *texts("digest"),
        Column("position", BigInteger, nullable=False),
        Column("past", LargeBinary, nullable=False),
    )
    op.create_index("entries_by_place", "entries", ["names_id", "position"])
    op.create_index("entries_by_kind", "entries", ["kind", "id"])
    in_doubt = text("doubts IS NOT NULL")
    op.create_index(
        "entries_in_doubt", "entries", ["id"], sqlite_where=in_doubt, postgresql_where=in_doubt
    )
