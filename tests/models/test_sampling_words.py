import pytest

from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.sampling import Sampling, sampling_of, sampling_of_row

UNDERGROUND, CORE = Sampling.UNDERGROUND, Sampling.CORE
WORDS = {
    UNDERGROUND: "井下|井 下|井下实测|井下直接法|直接法（井下）|井下钻孔取芯|井下钻屑解吸法"
    "|顺层钻孔|DGC|GB/T 23250-2009|Underground|UNDERGROUND SAMPLE|in-seam borehole|U/G"
    "|underground core",
    CORE: "地勘|地勘钻孔|地面钻孔取芯|勘探期间|详查|煤芯|取心|GB/T 23249|core|Cores|surface core"
    "|exploration hole|地勘、井下",
    None: "|直接法|间接法|解吸法|实测|钻孔|非井下|井下?|井下（推算）|参照井下|非地勘"
    "|not underground|non-core|drug|underground?|1",
}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [(text, meaning) for meaning in WORDS for text in WORDS[meaning].split("|")],
)
def test_what_a_cell_says_of_sampling(text, meaning):
    assert sampling_of(text) is meaning


@pytest.mark.parametrize(
    "header", ["sampling", "Sampling method", "测定方法", "取样方式", "数据来源"]
)
def test_headers(header):
    assert role_of(header) is Role.SAMPLING


@pytest.mark.parametrize(
    ("cells", "default", "meaning"),
    [
        ([None], UNDERGROUND, UNDERGROUND),
        (["地勘"], UNDERGROUND, CORE),
        (["其他"], UNDERGROUND, None),
        (["其他"], CORE, CORE),
        (["井下", "地勘"], None, CORE),
        (["井下", None], CORE, UNDERGROUND),
    ],
)
def test_a_rows_own_cells_outrank_the_option(cells, default, meaning):
    assert sampling_of_row(cells, default) is meaning
