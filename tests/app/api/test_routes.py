import gc
import mimetypes
import re

import pytest

from tests.support import QUIET


@pytest.mark.parametrize(
    ("method", "url"),
    [
        ("POST", "/predict/outburst?format=csv"),
        ("POST", "/predict/outburst/batch?sheet=a"),
        ("POST", "/impute/outburst?explain=true"),
        ("POST", "/predict/outburst?explain=perhaps"),
        ("POST", "/predict/outburst/file?positive=1"),
        ("GET", "/models?model=default"),
        ("GET", "/models/outburst?lang=zh"),
        ("GET", "/health/ready?x=1"),
    ],
)
def test_a_query_parameter_that_a_route_ignores_is_refused(client, method, url):
    response = client.request(method, url, json=QUIET)
    assert response.status_code == 422
    assert response.json()["error"]["fields"][0]["field"] == re.search(r"\?(\w+)", url)[1]


@pytest.mark.parametrize("sent", ["", "/mine"], ids=["prefix stripped", "prefix kept"])
def test_the_service_works_under_a_prefix(connect, sent):
    client = connect(root_path="/mine", api_key="key")
    for path in ("/", "/static/main.js", "/health/ready"):
        assert client.get(sent + path).status_code == 200
    assert client.get("/mine", follow_redirects=False).headers["location"] == "/mine/"
    links = re.findall(r"""(?:src=|href=|url: )["'](.*?)["']""", client.get(f"{sent}/docs").text)
    assert {(link[:6], client.get(link).status_code) for link in links} == {("/mine/", 200)}
    assert client.get(f"{sent}/openapi.json").json()["servers"] == [{"url": "/mine"}]
    assert client.post(f"{sent}/predict/outburst", json=QUIET).status_code == 401
    client.headers["X-API-Key"] = "key"
    assert client.post(f"{sent}/predict/outburst", json=QUIET).status_code == 200
    assert client.get(f"{sent}/models/outburst").status_code == 200
    routes = set(re.findall(r'route="(.*?)",status="200"', client.get(f"{sent}/metrics").text))
    assert {"/predict/outburst", "/models/outburst"} <= routes


def test_scripts_keep_their_type_whatever_the_system_says(client, monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert client.get("/static/main.js").headers["content-type"].startswith("text/javascript")


def test_openapi_names_operations_and_shows_the_card(client):
    document = client.get("/openapi.json").json()
    ids = [each["operationId"] for path in document["paths"].values() for each in path.values()]
    assert len(set(ids)) == len(ids)
    assert {"predict_outburst_batch", "get_models_outburst"} <= set(ids)
    shapes = document["components"]["schemas"]
    assert {"no_skill", "factors", "validation"} <= shapes["Card"]["properties"].keys()
    assert set(re.findall(r"#/components/schemas/([\w-]+)", str(document))) <= shapes.keys()
    body = document["paths"]["/impute/outburst"]["post"]["requestBody"]["content"]
    assert None in body["application/json"]["examples"]["row"]["value"].values()


def test_creating_the_app_leaves_the_process_alone(connect):
    gc.set_threshold(700)
    connect()
    assert gc.get_threshold()[0] == 700
