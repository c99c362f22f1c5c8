"""What the page is built on, without a browser."""

import re
from string import Formatter

import jsonschema_rs
import pytest

from firedamp.api.routes.page import WEB
from firedamp.tables.read.column_choices import OTHER_UNITS
from firedamp_models.domain.fields import FIELDS
from firedamp_models.domain.units import conversion
from firedamp_models.messages import phrasebook
from tests.support import QUIET, parse_csv

SCRIPTS = "\n".join(path.read_text("utf-8") for path in WEB.rglob("*.js"))


def inspect(client, *texts, **query):
    files = [("file", (f"{at}.csv", text.encode())) for at, text in enumerate(texts)]
    return client.post("/inspect/file", files=files, params=query).json()["files"]


def test_the_scripts_and_the_catalogue_have_the_same_texts():
    book = phrasebook("page")
    assert set(re.findall(r'say\(\s*"(\w+)"', SCRIPTS)) <= {*book, "disclaimer"}
    patterns = re.findall(r"say\(`(.*?)`", SCRIPTS)
    built = re.compile("|".join(re.sub(r"\$\{.*?}", r"\\w+", each) for each in patterns))
    assert not [key for key in book if f'"{key}"' not in SCRIPTS and not built.fullmatch(key)]
    assert not re.search("[一-龥]|innerHTML", SCRIPTS)


def test_both_languages_give_the_same_details():
    for key, phrase in phrasebook("page").items():
        english, chinese = ({x[1] for x in Formatter().parse(phrase[y])} for y in ("en", "zh"))
        assert english - {None} == chinese - {None}, key


@pytest.mark.parametrize(
    "pressure", ["0,3", "300 kPa", "０．７４", "0.70~0.76", "未测", "0.84 MPa(绝对)", "0", "3e-1"]
)
def test_a_typed_value_is_answered_as_the_same_cell_is(client, pressure):
    typed = {name: str(value) for name, value in QUIET.items()} | {"gas_pressure_mpa": pressure}
    table = "\t".join(typed) + "\n" + "\t".join(typed.values())
    [row] = parse_csv(client.post("/predict/outburst/file", files={"file": table.encode()}).text)
    answer = client.post("/predict/outburst/typed", json=typed).json()["answer"]
    assert (answer["verdict"], ";".join(answer["reasons"])) == (row["verdict"], row["reasons"])
    assert answer["prediction"]["probability"] == float(row["probability"])


@pytest.mark.parametrize(
    ("typed", "fields"),
    [
        ({"firmness": "soft", "gas_pressure_mpa": ">2"}, ["firmness", "gas_pressure_mpa"]),
        ({"porosity_pct": "0.05", "k1": "-1"}, ["porosity_pct", "k1"]),
        ({"gas_content_m3_t": "1,200"}, ["gas_content_m3_t"]),
        ({"firmness": 0.5}, ["firmness"]),
        ({"firmness": "1" * 201}, ["firmness"]),
        ([], ["row"]),
        ({"gas_presure_mpa": "2", "firmness": "1"}, []),
        ({"firmness": " "}, []),
    ],
)
def test_what_cannot_be_read_is_refused_by_field(client, typed, fields):
    response = client.post("/predict/outburst/typed", json=typed)
    assert response.status_code == 422
    assert [fault["field"] for fault in response.json()["error"]["fields"]] == fields


def test_a_typed_location_is_audited(connect, tmp_path):
    client = connect(audit_log=tmp_path / "audit.jsonl")
    client.post("/predict/outburst/typed", json={"gas_pressure_mpa": "900 kPa"})
    assert '"gas_pressure_mpa":0.9' in (tmp_path / "audit.jsonl").read_text()


def test_each_row_has_the_limit_that_its_zone_gives(client):
    table = "瓦斯含量,构造带\n6.5,是\n6.5,否\n6.5,\n".encode()
    reply = client.post("/predict/outburst/file?format=json", files={"file": table}).json()
    [applied] = reply["applied_limits"]
    assert list(applied.values()) == ["gas_content_m3_t", 6.5, [6, 8, 8], [6, 8, 6]]


def test_a_refused_file_still_has_its_columns(client):
    [file] = inspect(client, "瓦斯压力(kPa),f,f,\n300,1,0.5,7\n")
    assert file["problem"]["code"] == "twin_columns"
    assert [c["key"] for c in file["columns"]] == ["瓦斯压力(kPa)", *(f"column_{x}" for x in "BCD")]
    pressure = file["columns"][0]
    assert (pressure["unit"], pressure["units"]) == ("kPa", ["kPa", "kPa absolute"])
    [file] = inspect(client, "瓦斯压力(kPa),f,f,\n300,1,0.5,7\n", ignore="column_C")
    assert file["problem"] is None
    assert [column["ignored"] for column in file["columns"]] == [False, False, True, False]


def test_among_several_files_a_letter_names_its_file(client):
    first, _ = inspect(client, "f,f\n1,2\n", "瓦斯压力,瓦斯含量\n1,2\n", route="assess/section")
    assert [column["key"] for column in first["columns"]] == ["0.csv:column_A", "0.csv:column_B"]


def test_a_note_that_blocks_every_row_can_be_ignored(client):
    table = "瓦斯压力,瓦斯含量\n0.3,4\n注：打钻时喷孔,\n"
    [note] = inspect(client, table)[0]["notes"]
    assert (note["row"], note["ignored"]) == (3, False)
    assert inspect(client, table, ignore=note["key"])[0]["notes"] == [note | {"ignored": True}]


def test_every_offered_unit_is_known():
    for field in FIELDS.values():
        assert all(conversion(field, unit) for unit in OTHER_UNITS.get(field.unit, ()))


def test_only_the_words_are_open(connect):
    calls = [("GET", "/setup"), ("POST", "/inspect/file"), ("POST", "/predict/outburst/typed")]
    for client, status in ((connect(api_key="key"), 401), (connect(peer="192.0.2.1"), 403)):
        assert {client.request(*call).status_code for call in calls} == {status}
        assert client.get("/words").json()["zh"]["labels"]["field"]["depth_m"] == "埋深"


def test_a_stranger_is_offered_the_demos_and_learns_no_name(connect, store, tmp_path):
    (own := tmp_path / "models/trained/gas-content").mkdir(parents=True)
    (store / "gas-content/default").rename(own / "secret")
    response = connect(models=None, peer="192.0.2.1").get("/setup")
    assert [offer["model"]["demo"] for offer in response.json()["offers"]] == [True]
    assert "secret" not in response.text
    assert "local requests only" in response.json()["faults"][0]


def test_the_replies_fit_their_descriptions(client):
    document, file = client.get("/openapi.json").json(), {"file": b"gas pressure,f\n1,x\n2,1\n"}
    for path, reply in {
        "/words": client.get("/words"),
        "/setup": client.get("/setup"),
        "/inspect/file": client.post("/inspect/file", files=file),
        "/predict/outburst/file": client.post("/predict/outburst/file?format=json", files=file),
        "/predict/gas-content/typed": client.post(
            "/predict/gas-content/typed", json={"depth_m": "9"}
        ),
    }.items():
        [operation] = document["paths"][path].values()
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema_rs.validate(schema | {"components": document["components"]}, reply.json())


def test_an_option_can_be_kept_to_one_file(client):
    table = "区段,瓦斯压力,备注\n{},0.9,煤壁异响\n"
    files = [("file", ("a.csv", table.format(name).encode())) for name in ("东一", "西二")]

    def ask(**query):
        return client.post("/assess/section/file", files=files, params=query).json()

    first, second = ask(format="json", unit="file_2:瓦斯压力=bar", ignore="file_1:煤壁异响")[
        "results"
    ]
    assert (first["max_gas_pressure_mpa"], first["unread_cells"]) == (0.9, None)
    assert second["max_gas_pressure_mpa"] == 0.09 and "煤壁异响" in second["unread_cells"]
    for option, code in (
        ({"ignore": "file_3:备注"}, "no_such_file"),
        ({"rename": "file_2:X1=firmness"}, "unknown_column"),
        ({"sheet": "file_2:二"}, "unknown_sheet"),
    ):
        assert ask(format="json", **option)["error"]["code"] == code


def test_a_remark_is_offered_alone_unless_its_words_name_a_column(client):
    table = "瓦斯压力,喷孔,备注\n0.3,否,煤壁异响\n0.3,否,喷孔\n0.3,否,煤壁异响\n"
    [remark] = inspect(client, table)[0]["texts"]
    assert (remark["text"], remark["row"], remark["rows"]) == ("煤壁异响", 2, 2)
    [file] = inspect(client, table, ignore=remark["key"])
    assert (file["texts"], file["columns"][2]["doubtful_cells"]) == ([], ["喷孔"])
