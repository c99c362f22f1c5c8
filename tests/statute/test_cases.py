"""The statute's case files. Each case has a name, an article, rows and the answer."""

import tomllib
from pathlib import Path

import pytest

CASES = [
    pytest.param(file.stem.partition("-")[0], book.get("defaults", {}) | case, id=case["name"])
    for file in sorted(Path(__file__).parent.glob("*.toml"))
    for book in [tomllib.loads(file.read_text("utf-8"))]
    for case in book["case"]
]
TABLES = {"rows": "file", "events": "events", "units": "units"}


@pytest.fixture(scope="module")
def empty_store(tmp_path_factory):
    return tmp_path_factory.mktemp("statute")


@pytest.fixture(scope="module")
def client(empty_store, connect_to):
    return connect_to(empty_store)


@pytest.mark.parametrize(("question", "case"), CASES)
def test_case(client, empty_store, question, case):
    client.app.state.service.registry._due = 0  # it was made before the tests' settings
    (empty_store / "limits.toml").write_text(f"[default]\n{case.get('limits', '')}")
    files = {
        part: f"{case.get(f'{table}_header', '')}\n{case[table]}".strip().encode()
        for table, part in TABLES.items()
        if table in case
    }
    query = case.get("options", {}) | {"format": "json"}
    reply = client.post(f"/assess/{question}/file", files=files, params=query).json()
    results = reply.get("faces") or reply["results"]
    answers = case["answer"] if isinstance(case["answer"], list) else [case["answer"]]
    assert case["article"] and len(results) == len(answers)
    for result, answer in zip(results, answers, strict=True):
        result["warnings"] = [warning["code"] for warning in result["warnings"]]
        found = {key: "none" if result[key] is None else result[key] for key in answer}
        assert found == answer
