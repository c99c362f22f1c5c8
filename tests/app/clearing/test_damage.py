"""Ledgers that state danger are damaged as typists do. That ground must never clear."""

import csv
import io
import random
from typing import NamedTuple

import pytest

from tests.support import parse_csv

CLEAR = "no_danger_indicated"
TRIALS = 100
WORDINGS = [
    "喷孔", "孔内冒白烟", "煤体发热发软", "听到异响", "钻杆被吸住", "风筒被吹破", "人员已撤出",
    "复测1.9", "压力表打满", "无喷孔但有异响", "不正常", "见断层",
    "hole spat coal", "gauge off scale", "not safe",
]  # fmt: skip
UNKNOWN_HEADERS = ["项目甲", "数据2", "X9", "补充", "", "Column7"]
RESPELLINGS = {
    "潘一矿": ["潘一", "潘 一 矿", "潘一煤矿", "潘一矿(潘一东)", "淮南潘一矿", "潘1矿"],
    "13-1": ["13—1", "１３-１", "13-1煤", "C13", "1月13日", "13-Jan", "2026/1/13", "13_1", "13.1"],
    "东一": ["东一采区", "东1", "東一", "东 一", "东翼一采区", "E1", "东一(下)"],
    "1121风巷": [
        "1121回风巷",
        "１１２１风巷",
        "1121 风巷",
        "1121风巷掘进工作面",
        "1121风巷120m",
        "1121",
    ],
    "U1": ["u1", "Ｕ１", "U-1", "U1单元", "U01"],
}


class Ledger(NamedTuple):
    route: str
    headers: list[str]
    rows: list[list]  # the dangerous row comes last
    dangers: dict[str, object]  # by header: a value that states danger
    units: tuple[list[str], list[list]] | None = None


LEDGERS = {
    "location": Ledger(
        "predict/outburst",
        ["地点", "瓦斯压力", "瓦斯含量", "f", "△P", "喷孔", "测定人", "备注"],
        [["1121风巷", 0.38, 4.6, 0.92, 6, "否", "值班员", "正常"]],
        {"瓦斯压力": 1.9, "瓦斯含量": 12, "喷孔": "是"},
    ),
    "section": Ledger(
        "assess/section",
        ["煤矿", "煤层", "区段", "测点", "走向位置", "埋深", "瓦斯压力", "瓦斯含量", "喷孔",
         "备注"],
        [
            ["潘一矿", "13-1", section, f"E{n}", strike, depth, 0.3, 4, "否", "正常"]
            for section in ("西二", "东一")
            for n, (strike, depth) in enumerate([(0, 400), (0, 450), (300, 500), (300, 480)])
        ],
        {"瓦斯压力": 1.9, "瓦斯含量": 12, "喷孔": "是"},
    ),
    "face": Ledger(
        "assess/face",
        ["煤层", "工作面", "日期", "孔号", "孔深", "K1", "S(kg/m)", "喷孔", "测定人", "备注"],
        [
            ["13-1", face, f"2026-03-0{day}", f"{hole}#", 10, 0.2, 3, "否", "值班员", "无异常"]
            for face, day in [(f, d) for f in ("1122机巷", "1121风巷") for d in (1, 3, 4, 2)]
            for hole in (1, 2, 3, 4)
        ],
        {"K1": 0.7, "S(kg/m)": 8, "喷孔": "是"},
    ),
    "drainage": Ledger(
        "assess/drainage",
        ["煤层", "评价单元", "测点", "里程", "残余瓦斯含量", "残余瓦斯压力", "喷孔", "备注"],
        [
            ["13-1", unit, f"C{at}", at, 5, 0.3, "否", "正常"]
            for unit in ("U2", "U1")
            for at in (50, 100, 150, 170)
        ],
        {"残余瓦斯含量": 9, "残余瓦斯压力": 1.1, "喷孔": "是"},
        (
            ["煤层", "评价单元", "措施", "起点", "终点", "瓦斯含量", "储量", "抽采量",
             "最长抽采天数", "最短抽采天数"],
            [["13-1", u, "穿层条带", 0, 200, 11, 30000, 180000, 200, 180] for u in ("U1", "U2")],
        ),
    ),
}  # fmt: skip


def damaged(ledger, chance):
    """Tables of headers and rows, in which the last row's place is dangerous."""
    headers, rows = list(ledger.headers), [list(row) for row in ledger.rows]
    notes, last = [], rows[-1]
    texts = [at for at, cell in enumerate(last) if isinstance(cell, str) and cell != "否"]
    if chance.random() < 0.5:
        header = chance.choice(list(ledger.dangers))
        last[headers.index(header)] = ledger.dangers[header]
    elif chance.random() < 0.2:
        notes = [[chance.choice(["注：", "", "说明: "]) + chance.choice(WORDINGS)]]
    else:
        at, form = chance.choice(texts), chance.choice(["{}({})", "{} {}", "{}，{}"])
        last[at] = form.format(last[at], chance.choice(WORDINGS))
    is_dittoed = False
    for at in (at for at in texts if chance.random() < 0.3):
        if last[at] in RESPELLINGS:
            spellings = [*RESPELLINGS[last[at]], "", *["〃", "同上"] * (len(rows) > 1)]
            last[at] = chance.choice(spellings)
            is_dittoed |= last[at] in ("〃", "同上")
    if not is_dittoed:
        chance.shuffle(rows)
    cut = chance.randrange(len(rows)) if chance.random() < 0.5 else 0
    tables = [(list(headers), part) for part in (rows[:cut], rows[cut:]) if part]
    for own, _ in (table for table in tables if chance.random() < 0.4):
        own[chance.randrange(len(own))] = chance.choice(UNKNOWN_HEADERS)
    tables[-1][1].extend(notes)
    return tables


def as_csv(headers, rows):
    csv.writer(text := io.StringIO()).writerows([headers, *rows])
    return text.getvalue().encode()


def as_json(headers, rows):
    flags = {"是": True, "否": False, "": None}
    return [{h: flags.get(c, c) for h, c in zip(headers, row, strict=False)} for row in rows]


def ask(client, ledger, tables, way):
    if way == "json":
        rows = [row for table in tables for row in as_json(*table)]
        if ledger.route.startswith("predict"):  # which takes an id, and no remarks
            rows = [{"id": row.pop("地点", None)} | row for row in rows]
            usual = {("测定人", "值班员"), ("备注", "正常")}
            [row, *notes] = [dict(row.items() - usual) for row in rows]
            return client.post(f"/{ledger.route}", json=row | ({"注": "…"} if notes else {}))
        units = {"units": as_json(*ledger.units)} if ledger.units else {}
        return client.post(f"/{ledger.route}", json={"rows": rows} | units)
    files = [("file", (f"{at}.csv", as_csv(*table))) for at, table in enumerate(tables)]
    files += [("units", ("units.csv", as_csv(*ledger.units)))] if ledger.units else []
    faces = {"faces": True} if ledger.route == "assess/face" else {}
    return client.post(f"/{ledger.route}/file", files=files, params=faces)


def cleared_places(reply, way):
    if reply.status_code == 422:
        return []
    body = reply.raise_for_status().json() if way == "json" else {"results": parse_csv(reply.text)}
    results = body.get("faces") or body.get("results") or [body]
    return [str(result) for result in results if result.get("verdict") == CLEAR]


@pytest.mark.parametrize("way", ["file", "json"])
@pytest.mark.parametrize("kind", LEDGERS)
def test_damage_never_clears_danger_and_the_safe_twin_clears(connect, example_store, kind, way):
    ledger, chance = LEDGERS[kind], random.Random(kind)
    client = connect(models=example_store)
    twin = cleared_places(ask(client, ledger, [(ledger.headers, ledger.rows)], way), way)
    assert len(twin) == (1 if kind == "location" else 2)
    for _ in range(TRIALS):
        tables = damaged(ledger, chance)
        cleared = cleared_places(ask(client, ledger, tables, way), way)
        others = ("西二", "1122机巷", "U2")
        assert all(any(name in place for name in others) for place in cleared), str(tables)
