"""The catalogue of fields. Schemas, table reading, the web form and the docs derive from it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import Literal

from firedamp_models.arrays import Array, Mask
from firedamp_models.messages import LANGUAGES, Message, label

LARGEST = 1e15  # no measurement is larger, and squares of it stay finite


class Side(IntEnum):
    """The direction in which a field grows more dangerous."""

    LOW = -1
    UNKNOWN = 0
    HIGH = 1


@dataclass(frozen=True, eq=False)
class Field:
    """A measurement. `low` and `high` bound what is physically possible."""

    name: str
    unit: str = ""
    low: float = -LARGEST
    high: float = LARGEST
    above_low: bool = False
    side: Side = Side.UNKNOWN
    kind: Literal["number", "grade", "flag"] = "number"
    headers: str = ""  # further spellings, separated by "|"
    symbols: str = ""  # letters that may follow a spelling, as in 瓦斯压力P
    least_real: float = 0.0  # a reading under this, or of zero, is a failed measurement
    repeats: bool = False  # it may fill several columns, of which the worst counts

    @property
    def spellings(self) -> list[str]:
        labels = [label("field", self.name, language) for language in LANGUAGES]
        return list(filter(None, [self.name, *labels, *self.headers.split("|")]))

    def admits(self, values: Array) -> Mask:
        above = values > self.low if self.above_low else values >= self.low
        return above & (values <= self.high)

    def is_real(self, values: Array) -> Mask:
        """Ledgers write 0 where a measurement failed."""
        return values >= self.least_real if self.least_real else values > 0

    def is_too_small(self, values: Array) -> Mask:
        """To be in the field's unit, though it is not the zero of a failed measurement."""
        return (values > 0) & (values < self.least_real)

    @property
    def bounds(self) -> Message:
        code = "bounds_above" if self.above_low else "bounds_from"
        return Message(code, low=self.low, high=self.high, unit=f" {self.unit}".rstrip())


# fmt: off
CONTENT = Field(
    "gas_content_m3_t", "m³/t", 0, 60, side=Side.HIGH, symbols="W|Q|X",
    headers="原煤瓦斯含量|含气量|methane content",
)
PRESSURE = Field(
    "gas_pressure_mpa", "MPa", 0, 15, side=Side.HIGH, symbols="P",
    headers="相对瓦斯压力|瓦斯相对压力|gauge gas pressure",
    least_real=0.01,  # a gauge shows no less; MPa typed under a kPa header would be less
)
POROSITY = Field("porosity_pct", "%", 0, 40, symbols="φ|n", headers="孔隙度|porosity of coal")
FIRMNESS = Field(
    "firmness", "", 0, 5, True, Side.LOW, symbols="f|f值",
    headers="普氏系数|f|coefficient of coal-bed solidity",
)
VELOCITY = Field(
    "initial_velocity_mmhg", "mmHg", 0, 80, side=Side.HIGH, symbols="ΔP",
    headers="放散初速度|ΔP|initial velocity|initial velocity of gas dissipation"
    "|gas diffusion velocity|initial gas diffusion velocity",
)
DEPTH = Field(
    "depth_m", "m", 0, 2500, True, Side.HIGH, symbols="H",
    headers="埋藏深度|开采垂深|垂深|采深|开采深度|测点埋深|burial depth|depth of cover",
)
THICKNESS = Field(
    "thickness_m", "m", 0, 100, True, Side.HIGH, symbols="M", headers="煤层厚度|thickness"
)
DIP = Field("dip_coefficient", low=0, headers="dip angle coefficient")
OVERBURDEN = Field(
    "overburden_thickness_m", "m", 0, 2500, headers="基岩厚度|overlying rock thickness"
)
SURROUNDING_ROCK = Field(
    "surrounding_rock_coefficient", low=0, headers="surrounding rock equivalent coefficient"
)
FAULTS = Field("fault_complexity", low=0, headers="fault complexity coefficient")
FOLDS = Field("fold_complexity", low=0, headers="fold complexity coefficient")
ELEVATION = Field(
    "floor_elevation_m", "m", -2500, 5000, side=Side.LOW,
    headers="标高|测点标高|见煤标高|见煤点标高|突出标高|高程|底板高程|elevation",
)
EAST = Field("east_m", "m", -1e8, 1e8, headers="east")
NORTH = Field("north_m", "m", -1e8, 1e8, headers="north")
DESTRUCTION = Field("destruction_type", "", 1, 5, side=Side.HIGH, kind="grade")
ZONE = Field(
    "structural_zone", "", 0, 1, side=Side.HIGH, kind="flag",
    headers="是否构造带|地质构造带|地质构造|构造|构造情况|地质构造情况|有无构造",
)
PRECURSOR = Field(
    "precursor", "", 0, 1, side=Side.HIGH, kind="flag", repeats=True,
    headers="突出前兆|动力现象|喷孔|顶钻|卡钻|blow-out|drill push-back",
)
OUTBURST = Field("outburst", "", 0, 1, kind="flag", headers="突出|突出危险性|突出规模")

K1 = Field(
    "k1", "mL/(g·min^½)", 0, 50, side=Side.HIGH, repeats=True, symbols="K1|K1值",
    headers="K1max|最大K1|钻屑解吸指标K1|瓦斯解吸指标K1|解吸指标K1",
)
DELTA_H2 = Field(
    "delta_h2_pa", "Pa", 0, 5000, side=Side.HIGH, repeats=True, symbols="Δh2",
    headers="Δh2|Δh2max|钻屑解吸指标Δh2|瓦斯解吸指标Δh2|解吸指标Δh2",
)
CUTTINGS_KG = Field("cuttings_kg_m", "kg/m", 0, 500, side=Side.HIGH, repeats=True)
CUTTINGS_L = Field("cuttings_l_m", "L/m", 0, 500, side=Side.HIGH, repeats=True)
CUTTINGS = Field(  # as real ledgers give it, with no unit
    "cuttings", "kg/m, L/m", 0, 500, side=Side.HIGH, repeats=True, symbols="S|Smax|S值",
    headers="Smax|最大钻屑量|钻孔最大钻屑量|钻孔钻屑量",
)
GAS_FLOW = Field(
    "q_l_min", "L/min", 0, 2000, side=Side.HIGH, repeats=True, symbols="q|qm|qmax|q值",
    headers="qm|qmax|瓦斯涌出初速度|瓦斯涌出速度|钻孔瓦斯涌出速度|最大瓦斯涌出初速度"
    "|钻孔最大瓦斯涌出初速度",
)
R_INDEX = Field("r_index", "", -1000, 1e5, side=Side.HIGH, repeats=True, headers="Rmax|R指标")
WET = Field(
    "wet", "", 0, 1, side=Side.HIGH, kind="flag", headers="是否湿煤|干湿|干湿煤|煤的干湿|煤样干湿"
)
CROSSCUT = Field("crosscut", "", 0, 1, kind="flag", headers="石门|石门揭煤|是否石门")
HOLES = Field("holes", "", 1, 1000, side=Side.LOW, headers="钻孔数|钻孔个数|钻孔数量|预测孔数")
HOLE_DEPTH = Field(
    "hole_depth_m", "m", 0, 2000, True, Side.LOW, headers="钻孔深度|钻孔长度|孔长|预测孔深|测定深度"
)
HOLE_ANGLE = Field("hole_angle_deg", "°", -90, 90, headers="夹角|钻孔偏角|钻孔夹角|水平夹角|偏移角")
CHAINAGE = Field("chainage_m", "m", -1e6, 1e6, headers="迎头位置|迎头里程|工作面里程|累计进尺")
ADVANCE = Field("advance_m", "m", 0, 1e4, side=Side.HIGH, headers="循环进尺|掘进进尺")
DRIVEN = Field("driven_m", "m", 0, 1e4, side=Side.HIGH, headers="本循环进尺|当班进尺|本班进尺")
APPROVED = Field(
    "approved_advance_m", "m", 0, 1e4, side=Side.LOW,
    headers="批准进尺|允许掘进距离|允许推进距离|允许掘进进尺|允许掘进长度|批准掘进距离",
)
FACE_LENGTH = Field("face_length_m", "m", 0, 1000, True, Side.HIGH, headers="面长|工作面斜长")
INCLINED = Field("inclined", "", 0, 1, kind="flag", headers="是否倾斜煤层|倾斜或急倾斜煤层")
FIRST_CYCLE = Field("first_cycle", "", 0, 1, kind="flag", headers="是否首次预测|首个循环")

RESIDUAL_CONTENT = Field(
    "residual_content_m3_t", "m³/t", 0, 60, side=Side.HIGH, symbols="W|Wcy|Wc",
    headers="残存瓦斯含量|残余含量|抽采后瓦斯含量|residual content",
)
RESIDUAL_PRESSURE = Field(
    "residual_pressure_mpa", "MPa", 0, 15, side=Side.HIGH, symbols="P|Pcy|Pc", least_real=0.01,
    headers="残存瓦斯压力|残余压力|抽采后瓦斯压力|residual pressure",
)
OFFSET = Field("offset_m", "m", -1e4, 1e4, headers="偏移|偏距|横向距离|倾向位置|距巷道距离")
FROM = Field("from_m", "m", -1e6, 1e6, headers="起点|起始里程|from")
TO = Field("to_m", "m", -1e6, 1e6, headers="终点|终止里程|to")
WIDTH = Field("width_m", "m", 0, 2000, side=Side.HIGH, headers="单元宽度|倾向长度|倾斜长度")
DRAINED = Field(
    "drained_m3", "m³", 0, 1e10, side=Side.LOW, symbols="Q",
    headers="抽采量|抽采总量|累计抽采量|瓦斯抽采量|抽采纯量|累计抽采纯量|抽排瓦斯总量",
)
RESERVES = Field("reserves_t", "t", 0, 1e9, side=Side.HIGH, symbols="G", headers="储量|地质储量")
HOLE_RADIUS = Field("effective_radius_m", "m", 0, 50, side=Side.HIGH, headers="有效半径|抽采半径")
DRAINED_ALONG = Field("roadway_drained_length_m", "m", 0, 200, side=Side.LOW)
DRAINED_ACROSS = Field("roadway_drained_width_m", "m", 0, 200, side=Side.LOW)
LONGEST_DAYS = Field("longest_days", "d", 0, 2e4, side=Side.HIGH, headers="最长抽采时间")
SHORTEST_DAYS = Field("shortest_days", "d", 0, 2e4, side=Side.LOW, headers="最短抽采时间")
DAILY_OUTPUT = Field("daily_output_t", "t", 0, 1e6, side=Side.HIGH, headers="日产|工作面日产量")
EARLIER_PRECURSOR = Field("earlier_precursor", "", 0, 1, side=Side.HIGH, kind="flag")
STRIKE = Field("strike_m", "m", -1e8, 1e8, headers="走向距离")
# The side of each is that on which the calculated content rises.
LANGMUIR_A = Field("langmuir_a_m3_t", "m³/t", 0, 200, True, Side.HIGH, headers="瓦斯吸附常数a")
LANGMUIR_B = Field("langmuir_b_per_mpa", "1/MPa", 0, 20, True, Side.HIGH, headers="瓦斯吸附常数b")
ASH = Field("ash_pct", "%", 0, 100, side=Side.LOW, symbols="Ad|Aad", headers="Ad|Aad")
MOISTURE = Field("moisture_pct", "%", 0, 100, side=Side.LOW, symbols="Mad", headers="Mad")
DENSITY = Field("density_t_m3", "t/m³", 0.5, 4, side=Side.LOW, symbols="γ|ARD")
# fmt: on

GAS_FACTORS = (
    DEPTH,
    THICKNESS,
    DIP,
    OVERBURDEN,
    SURROUNDING_ROCK,
    FAULTS,
    FOLDS,
    ELEVATION,
    EAST,
    NORTH,
)
OUTBURST_FACTORS = (CONTENT, PRESSURE, POROSITY, FIRMNESS, VELOCITY)
ANY_CUTTINGS = (CUTTINGS_KG, CUTTINGS_L, CUTTINGS)
FACE_INDICES = (K1, DELTA_H2, *ANY_CUTTINGS, GAS_FLOW, R_INDEX)
FACE_CONDITIONS = (WET, CROSSCUT)
FACE_LAYOUT = (
    HOLES, HOLE_DEPTH, HOLE_ANGLE, CHAINAGE, ADVANCE, DRIVEN, APPROVED, FACE_LENGTH, INCLINED,
    FIRST_CYCLE,
)  # fmt: skip
RESIDUALS = (RESIDUAL_CONTENT, RESIDUAL_PRESSURE)
# These say that the ground is not as it was, and so no other question can pass them over.
OF_DRAINAGE = (
    *RESIDUALS, DRAINED, RESERVES, HOLE_RADIUS, DRAINED_ALONG, DRAINED_ACROSS, LONGEST_DAYS,
    SHORTEST_DAYS, EARLIER_PRECURSOR,
)  # fmt: skip
POSITIONS = (DEPTH, ELEVATION, STRIKE, EAST, NORTH)
ADSORPTION = (LANGMUIR_A, LANGMUIR_B, ASH, MOISTURE, DENSITY)
UNIT_FIELDS = (
    *(FROM, TO, WIDTH, THICKNESS, DEPTH, CONTENT, PRESSURE, FIRMNESS, ZONE, PRECURSOR, OUTBURST),
    *(field for field in OF_DRAINAGE if field not in RESIDUALS),
    *(DAILY_OUTPUT, *ADSORPTION, POROSITY),
)
FIELDS = {
    field.name: field
    for field in (
        *GAS_FACTORS,
        *OUTBURST_FACTORS,
        *(DESTRUCTION, ZONE, PRECURSOR, OUTBURST),
        *FACE_INDICES,
        *FACE_CONDITIONS,
        *FACE_LAYOUT,
        *(OFFSET, FROM, TO, WIDTH, DAILY_OUTPUT),
        *OF_DRAINAGE,
        STRIKE,
        *ADSORPTION,
    )
}
ID = "id"


@lru_cache(maxsize=1024)
def field_named(name: str) -> Field:
    """The catalogue's field, or a plain number for a mine's own column."""
    return FIELDS.get(name) or Field(name)


class Task(StrEnum):
    GAS_CONTENT = "gas-content"
    GAS_PRESSURE = "gas-pressure"
    OUTBURST = "outburst"

    @property
    def target(self) -> Field:
        return _TARGETS[self]

    @property
    def is_classification(self) -> bool:
        return self.target.kind == "flag"

    @property
    def known_factors(self) -> list[Field]:
        """What training takes unasked."""
        return [field for field in (*GAS_FACTORS, *OUTBURST_FACTORS) if field is not self.target]


_TARGETS = {Task.GAS_CONTENT: CONTENT, Task.GAS_PRESSURE: PRESSURE, Task.OUTBURST: OUTBURST}
