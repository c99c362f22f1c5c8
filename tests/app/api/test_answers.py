import asyncio
import io
import json
from urllib.parse import unquote

import httpx
import openpyxl
import pytest
from pydantic import TypeAdapter

from firedamp import input_limits
from firedamp.api.errors import Error
from firedamp.api.ledger_view import LedgerView
from firedamp.api.reply_shapes import result_of
from firedamp_models.assessments.imputation import Imputation
from firedamp_models.assessments.prediction import PREDICTIONS
from tests.support import GAS, LEAN, OUTBURST, QUIET, gas_frame, outburst_frame, parse_csv

ROWS = {
    GAS: gas_frame(30, seed=5).drop(columns="gas_content_m3_t").to_dict("records"),
    OUTBURST: outburst_frame(30, seed=5).to_dict("records"),
}
for rows in ROWS.values():
    for at, row in enumerate(rows):
        row.pop("outburst", None)
        row |= {"id": at, list(row)[at % 3]: None} if at % 2 else {"id": f"B-{at}"}


def shaped(shape, response):
    """The reply, held to the shape that OpenAPI gives it."""
    TypeAdapter(shape).validate_json(response.content, strict=True)
    return json.loads(response.content, object_hook=Keys)


class Keys(dict):
    def __getattribute__(self, key):
        return self[key] if key in self else super().__getattribute__(key)


def error_of(response, status=422):
    assert response.status_code == status
    return shaped(Error, response).error


def test_a_gas_content_reply(client):
    row = {"id": "B-17", "depth_m": 800, "roof": " Mudstone"}
    reply = shaped(
        result_of(PREDICTIONS[GAS]),
        client.post("/predict/gas-content?explain=true", json=row),
    )
    assert reply.interval.lower < reply.gas_content_m3_t < reply.interval.upper
    assert reply.gas_content_m3_t == pytest.approx(14.75, abs=1)
    assert (reply.id, reply.limit.status, reply.in_domain) == ("B-17", "above", True)
    assert list(reply.imputed) == list(reply.explanation.missing) == ["thickness_m"]
    assert max(reply.explanation.contributions.items(), key=lambda part: part[1])[0] == "depth_m"
    assert {case.values["roof"] for case in reply.explanation.similar_cases} == {"mudstone"}


def test_rules_are_reported_alone_and_never_see_imputed_values(client):
    reply = shaped(
        result_of(PREDICTIONS[OUTBURST]),
        client.post("/predict/outburst", json={"gas_content_m3_t": 8}),
    )
    assert {rule.id: rule.status for rule in reply.rules} == {
        "regional_pressure": "not_evaluated",
        "regional_content": "tripped",
        "four_indices": "not_evaluated",
        "firmness_pressure": "not_evaluated",
        "precursor": "not_evaluated",
    }
    assert reply.imputed["gas_pressure_mpa"] > 0.74


@pytest.mark.parametrize(("seen", "verdict"), [(True, "danger"), (False, "undetermined")])
def test_a_rules_only_answer(client, seen, verdict):
    reply = client.post("/predict/outburst?explain=true", json={"precursor": seen}).json()
    assert (reply["verdict"], reply["prediction"], reply["imputed"]) == (verdict, None, {})
    assert reply["warnings"][0]["code"] == "rules_only"


def test_imputation_keeps_what_was_supplied(client):
    row = {"depth_m": 2000, "roof": "granite"}
    reply = shaped(result_of(Imputation), client.post("/impute/gas-content", json=row))
    low, high = reply.ranges["thickness_m"]
    assert reply.values == row | reply.imputed | {"imputed": ["thickness_m"]}
    assert 1 <= low < reply.imputed["thickness_m"] < high <= 6
    assert [warning.code for warning in reply.warnings] == ["out_of_domain", "unseen_category"]


@pytest.mark.parametrize("task", ROWS)
@pytest.mark.parametrize("route", ["/predict/{}{}?explain=true", "/impute/{}{}"])
def test_a_row_gets_one_answer_alone_in_a_batch_and_after_a_restart(connect, task, route):
    first, restarted = connect(), connect()
    alone = [first.post(route.format(task, ""), json=row).json() for row in ROWS[task]]
    batch = restarted.post(route.format(task, "/batch"), json={"rows": ROWS[task]}).json()
    assert batch == {"results": alone}
    assert not any("error" in reply for reply in alone)


def test_simultaneous_requests_each_get_their_own_answer(client):
    rows = [*ROWS[OUTBURST], {"firmness": "soft"}, {}, []]

    async def all_at_once():
        transport = httpx.ASGITransport(client.app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as many:
            return await asyncio.gather(*(many.post("/predict/outburst", json=r) for r in rows))

    together = [(reply.status_code, reply.json()) for reply in asyncio.run(all_at_once())]
    alone = [client.post("/predict/outburst", json=row) for row in rows]
    assert together == [(reply.status_code, reply.json()) for reply in alone]


def test_the_column_form_agrees_with_the_row_form(client):
    rows = [*ROWS[OUTBURST], QUIET | {"gas_pressure_mpa": 3, "firmness": "soft"}]
    columns = {name: [row.get(name) for row in rows] for name in rows[0]}
    *good, bad = client.post("/predict/outburst/batch", json={"rows": rows}).json()["results"]
    reply = client.post("/predict/outburst/batch", json={"columns": columns}).json()["columns"]
    assert reply["probability"] == [row["prediction"]["probability"] for row in good] + [None]
    assert reply["verdict"] == [row["verdict"] for row in good] + ["danger"]
    assert reply["imputed"] == [";".join(row["imputed"]) for row in good] + [""]
    assert reply["error"] == [None] * len(good) + [bad["error"]["message"]]
    filled = client.post("/impute/outburst/batch", json={"columns": columns}).json()["columns"]
    assert filled["gas_content_m3_t"][1] == good[1]["imputed"]["gas_content_m3_t"]


@pytest.mark.parametrize("route", ["predict/outburst", "predict/gas-content", "impute/outburst"])
def test_empty_batches_are_answered(client, route):
    assert client.post(f"/{route}/batch", json={"rows": []}).json() == {"results": []}
    empty = {"columns": {"depth_m": [], "firmness": []}}
    assert client.post(f"/{route}/batch", json=empty).json()["columns"]["error"] == []


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b'{"firmness": NaN}', "invalid_json"),
        (b'{"firmness": 1e999}', "invalid_json"),
        (b'{"id": "\\ud800"}', "invalid_json"),
        (b"\xff\xfe", "invalid_json"),
        (b"", "invalid_json"),
        (b"[" * 5000, "invalid_json"),
        (b"[]", "invalid_input"),
        (b'{"firmness": true}', "invalid_input"),
        (b'{"firmness": "0.5"}', "invalid_input"),
        (b'{"firmness": 0}', "invalid_input"),
        (b'{"firmness": [0.5]}', "invalid_input"),
        (b'{"gas_pressure_mpa": 740}', "invalid_input"),
        (b'{"precursor": 1}', "invalid_input"),
        (b'{"destruction_type": 2.5}', "invalid_input"),
        (b"{}", "no_factors"),
        (b'{"id": 1, "depth_m": 400, "firmness": null}', "no_factors"),
    ],
)
def test_bad_input_gets_422_in_the_one_shape(client, body, code):
    assert error_of(client.post("/predict/outburst", content=body)).code == code


@pytest.mark.parametrize(
    "body", [[], {}, {"rows": {}}, {"rows": [], "columns": {}}, {"columns": {"a": [1], "b": []}}]
)
def test_a_malformed_batch_is_refused(client, body):
    assert error_of(client.post("/predict/outburst/batch", json=body)).code == "invalid_batch"


@pytest.mark.parametrize(("key", "nearest"), [("dept", "depth_m"), ("煤厚度", "thickness_m")])
def test_an_unknown_key_gets_the_nearest_name(client, key, nearest):
    [fault] = error_of(client.post("/predict/gas-content", json=LEAN | {key: None})).fields
    assert fault.field == key
    assert nearest in fault.message


def test_other_errors_share_the_shape_and_speak_chinese(client):
    assert error_of(client.get("/nothing"), 404).code == "not_found"
    assert error_of(client.get("/predict/outburst"), 405).code == "method_not_allowed"
    assert error_of(client.post("/predict/outburst?modle=west", json=QUIET)).fields
    chinese = {"Accept-Language": "en;q=0.5, zh-CN"}
    error = error_of(client.post("/predict/outburst?model=west", json=QUIET, headers=chinese), 404)
    assert (error.code, error.message[:4]) == ("unknown_model", "没有名为")


@pytest.mark.parametrize(
    ("route", "body", "code"),
    [
        ("", b" " * (input_limits.ROW_BODY_BYTES + 1), "too_large"),
        ("", iter([b" " * 100_000] * 3), "too_large"),
        ("/batch", b'{"rows":[%b{}]}' % (b"{}," * input_limits.REQUEST_ROWS), "too_many_rows"),
        (
            "/batch",
            b'{"columns":{"id":[%b1]}}' % (b"1," * input_limits.REQUEST_ROWS),
            "too_many_rows",
        ),
        ("/batch", b"[" * 400_000, "too_nested"),
        ("", b'{%b"a":1}' % b"".join(b'"%d":1,' % n for n in range(300)), "too_many_columns"),
    ],
    ids=range(6),
)
def test_past_a_limit_is_413(client, route, body, code):
    assert error_of(client.post(f"/predict/outburst{route}", content=body), 413).code == code


def test_an_upload_comes_back_with_results_and_says_what_it_did_not_read(client):
    ledger = '孔号,"备\r\n注",H\nA1,x,800\n'.encode("gbk")
    url = "/predict/gas-content/file?rename=H=depth_m"
    response = client.post(url, files={"file": ('台"账.csv', ledger)})
    assert parse_csv(response.text)[0]["limit_status"] == "above"
    assert unquote(response.headers["X-Firedamp-Unread-Columns"]).startswith("孔号,备")
    assert response.headers["X-Firedamp-Missing-Factors"] == "thickness_m,roof"

    workbook = client.post(f"{url}&format=xlsx", files={"file": ("a.csv", ledger)}).content
    again = client.post(url, files={"file": ("a.xlsx", workbook)}).content
    first, second = (openpyxl.load_workbook(io.BytesIO(book)).active for book in (workbook, again))
    assert list(first.values) == list(second.values)
    view = client.post(f"{url}&format=json", files={"file": ("a.csv", ledger)})
    assert shaped(LedgerView, view).cells[0] == ["A1"]


def test_a_bad_upload_names_its_cause(client):
    url = "/predict/outburst/file"
    assert error_of(client.post(url, json=QUIET)).code == "invalid_upload"
    assert error_of(client.post(url, files={"table": b"f\n1\n"})).code == "invalid_upload"
    assert error_of(client.post(url, files={"file": b"a,b\n1,2\n"})).code == "no_factor_columns"
    assert error_of(client.post(url, files={"file": b"f\n1\n"}, data={"model": "west"})).fields


@pytest.mark.parametrize("cell", [0.5, 0, 1, True, False, None, "0.5", -1, 1e9, 10**400, [1], {}])
def test_a_cell_in_a_long_column_is_read_as_in_a_short_one(client, cell):
    def last_of(rows):
        columns = {name: [value] * rows for name, value in QUIET.items()}
        columns["gas_pressure_mpa"] = [0.0, 2.0, *[0.3] * (rows - 3), cell]
        reply = client.post("/predict/outburst/batch", json={"columns": columns}).json()
        return {name: cells[-1] for name, cells in reply["columns"].items()}

    assert last_of(500) == last_of(3)
