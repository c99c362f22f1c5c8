"""The shapes of the replies that the web page is built on, for OpenAPI."""

from firedamp.api.schemas import Schema, array, closed_object, ref

TEXT, NUMBER, WHOLE, FLAG, OBJECT = (
    {"type": kind} for kind in ("string", "number", "integer", "boolean", "object")
)


def _optional(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _extending(base: Schema, **properties: Schema) -> Schema:
    return {"allOf": [base, {"properties": properties, "required": list(properties)}]}


_FIGURES = {"anyOf": [_optional(NUMBER), array(_optional(NUMBER))]}
_APPLIED_LIMITS = array(
    closed_object(field=TEXT, measured=_FIGURES, trips_from=_FIGURES, clears_under=_FIGURES)
)

UPLOAD = _extending(
    ref("Upload"),
    place_columns=array(WHOLE),
    rules=array(closed_object(id=TEXT, source=TEXT, fields=array(TEXT), limits=OBJECT)),
    applied_limits=_APPLIED_LIMITS,
)

TYPED = closed_object(
    answer={"anyOf": [ref(name) for name in ("GasContent", "GasPressure", "Outburst")]},
    read={"type": "object", "additionalProperties": _optional(NUMBER)},
    rules=array(ref("Rule")),
    applied_limits=_APPLIED_LIMITS,
)

_WORDS = closed_object(page=OBJECT, labels=OBJECT)
WORDS = closed_object(en=_WORDS, zh=_WORDS, units=OBJECT, dangerous_when_low=array(TEXT))

_INPUT = closed_object(
    name=TEXT,
    kind={"enum": ["number", "grade", "flag", "category"]},
    group={"enum": ["model", "rules", "face"]},
    range=_optional(array(NUMBER)),
    levels=_optional(array(TEXT)),
)
_OFFER = closed_object(
    task=TEXT,
    name=TEXT,
    model=_optional(ref("Identity")),
    caveats=array(TEXT),
    inputs=array(_INPUT),
    places=array(TEXT),
    versions=array(TEXT),
)
SETUP = closed_object(stamp=TEXT, offers=array(_OFFER), names=array(TEXT), faults=array(TEXT))

_COLUMN = closed_object(
    letter=TEXT,
    header=TEXT,
    key=_optional(TEXT),
    meaning=_optional(TEXT),
    ignored=FLAG,
    unit=_optional(TEXT),
    units=array(TEXT),
    samples=array(TEXT),
    bad_cells=WHOLE,
    doubtful_cells=array(TEXT),
    problem=_optional(TEXT),
)
_FILE = closed_object(
    name=TEXT,
    sheets=array(TEXT),
    sheet=_optional(TEXT),
    unread_sheets=array(TEXT),
    problem=_optional(ref("Notice")),
    meanings=array(TEXT),
    columns=array(_COLUMN),
    notes=array(closed_object(key=TEXT, row=WHOLE, text=TEXT, ignored=FLAG)),
    overview=array(TEXT),
)
INSPECTION = closed_object(files=array(_FILE))
