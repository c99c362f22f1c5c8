"""Synthetic rows, and a record to send them to."""

import csv
import io
from datetime import date, timedelta

CLEAR, HELD, DANGER = "no_danger_indicated", "undetermined", "danger"
KINDS = ("places", "face", "points", "events", "units", "drainage")


def day(number):
    return str(date(2025, 3, 1) + timedelta(number))


def prediction(cycle, face="1121", **changed):
    """Three holes under the limits, 5 m on from the cycle before. `changed` is of the first."""
    rows = [
        {"face": face, "date": day(cycle), "cycle": cycle, "chainage_m": 95 + 5 * cycle}
        | {"hole": hole, "hole_depth_m": 10, "k1": 0.21, "cuttings_kg_m": 3.2}
        for hole in (1, 2, 3)
    ]
    return [rows[0] | changed, *rows[1:]]


def cleared(face="1121", **names):
    return [row | names for cycle in (1, 2) for row in prediction(cycle, face)]


def points(section, pressure):
    return [
        {"section": section, "borehole": f"B{depth}", "strike_m": strike, "depth_m": depth}
        | {"gas_pressure_mpa": pressure, "gas_content_m3_t": 4.5}
        for strike, depth in ((0, 450), (0, 500), (300, 560))
    ]


def unit(name="U1", **changed):
    return (
        {"unit": name, "face": "1121", "measure": "strip_cross_strata", "from_m": 0, "to_m": 200}
        | {"gas_content_m3_t": 11, "drained_m3": 180_000, "reserves_t": 30_000}
        | {"longest_days": 200, "shortest_days": 180}
        | changed
    )


def checks(name="U1", residual=5.1):
    return [
        {"unit": name, "chainage_m": chainage, "residual_content_m3_t": residual}
        for chainage in (40, 80, 120, 160)
    ]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


class Mine:
    """A service with a record, as an engineer uses it."""

    def __init__(self, client):
        self.client = client

    def send(self, kind, rows, status=201, **more):
        reply = self.client.post(f"/record/{kind}", json={"rows": rows}, **more)
        assert reply.status_code == status, reply.text
        return reply.json()

    def upload(self, kind, content, status=201, name="ledger.csv", **query):
        files = {"file": (name, content if isinstance(content, bytes) else as_csv(content))}
        reply = self.client.post(f"/record/{kind}/file", files=files, params=query)
        assert reply.status_code == status, reply.text
        return reply.json()

    def amend(self, entry, how, status=200, **body):
        reply = self.client.post(f"/record/entries/{entry}/{how}", json=body)
        assert reply.status_code == status, reply.text
        return reply.json()

    def entries(self, kind, **query):
        return self.client.get(f"/record/{kind}", params=query).json()["rows"]

    def board(self, **query):
        reply = self.client.get("/board", params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def face(self, name="1121", **query):
        return next(each for each in self.board(**query)["faces"] if each["face"]["face"] == name)

    def verdicts(self, **query):
        return {each["face"]["face"]: each["verdict"] for each in self.board(**query)["faces"]}
