"""The record's floors: an empty FastAPI route, and a bare durable insert behind FastAPI."""

import os
from typing import Any

import orjson
from fastapi import FastAPI
from sqlalchemy import Column, Integer, MetaData, Table, Text, create_engine, event

app, engine = FastAPI(), create_engine(os.environ["BARE_DATABASE"])
bare = Table("bare", MetaData(), Column("id", Integer, primary_key=True), Column("row", Text))

if engine.dialect.name == "sqlite":
    durable = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"
    event.listen(engine, "connect", lambda connection, _: connection.executescript(durable))
bare.create(engine, checkfirst=True)


@app.post("/insert", status_code=201)
def insert(body: dict[str, list[dict[str, Any]]]) -> dict[str, int]:
    with engine.begin() as connection:
        added = connection.execute(bare.insert(), {"row": orjson.dumps(body).decode()})
    return {"id": added.inserted_primary_key[0]}


@app.api_route("/empty", methods=["GET", "POST"])
async def empty() -> list[float]:
    return []
