import io
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import CASES, parse_csv


class Answer(NamedTuple):
    rows: list[dict[str, str]]
    refusal: str | None
    said: str  # all that came beside the rows

    @property
    def outcomes(self):
        assert self.refusal is None
        return [row.get("verdict") or row["limit_status"] for row in self.rows]


@pytest.fixture(params=["command", "upload"])
def predict(request, firedamp, connect, example_store):
    """Answers a case's name, a path or a table's text, by each way in."""

    def predict(table, task="outburst", **options):
        path = table if isinstance(table, Path) else CASES / table.partition("\n")[0]
        if isinstance(table, str) and "\n" in table:
            (path := Path("typed.csv")).write_text(table, encoding="utf-8")
        if request.param == "command":
            given = [f"--{key}={value}" for key, value in options.items()]
            code, out, err = firedamp("predict", task, path, "--models", example_store, *given)
            return Answer(parse_csv(out), err if code == 2 else None, err)
        client, upload = connect(models=example_store), (path.name, io.BytesIO(path.read_bytes()))
        url, query = f"/predict/{task}/file", options | {"format": "csv"}
        reply = client.post(url, params=query, files={"file": upload})
        if reply.is_error:
            assert reply.status_code == 422
            return Answer([], reply.json()["error"]["message"], "")
        return Answer(parse_csv(reply.text), None, str(reply.headers))

    return predict
