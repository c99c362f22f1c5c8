"""Every question. Its routes, command, files, inspection and OpenAPI entry follow from here."""

from firedamp.questions import options as o
from firedamp.questions.check import CheckReport
from firedamp.questions.gas_map import MapReport
from firedamp.questions.profile import ProfileReport
from firedamp.questions.question import ModelUse, Question
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.assessments.drainage.assessment import UNIT_NAMES, Drainage
from firedamp_models.assessments.events import EVENT_FIELDS
from firedamp_models.assessments.face.assessment import Face
from firedamp_models.assessments.face.rows import FACE_FIELDS, FACE_ROLES
from firedamp_models.assessments.imputation import Imputation
from firedamp_models.assessments.prediction import PREDICTIONS
from firedamp_models.assessments.section import SECTION_NAMES, Section
from firedamp_models.domain import fields as f
from firedamp_models.domain.fields import Task
from firedamp_models.domain.measurements import LEVELS
from firedamp_models.domain.roles import Role
from firedamp_models.domain.rules import POINT_FIELDS

_BESIDE_THE_FACTORS = {
    Task.GAS_CONTENT: (f.CONTENT, f.ZONE),
    Task.GAS_PRESSURE: (f.PRESSURE,),
    Task.OUTBURST: POINT_FIELDS,
}


def _about(task: Task) -> list[Question]:
    def question(
        verb: str, summary: str, judge: type, *options: o.Option, **more: object
    ) -> Question:
        settings = {"task": task, "model_use": ModelUse.REQUIRED, "form": None} | more
        return Question(verb, task, summary, judge, options=options, **settings)  # type: ignore[arg-type]

    def rows(*fields: f.Field, names: tuple[Role, ...] = ()) -> dict[str, ColumnSpec]:
        return {"rows": ColumnSpec(fields, names, has_factors=True)}

    return [
        question(
            "predict", "Add a prediction to every row.", PREDICTIONS[task], o.EXPLAIN, o.VERSION,
            inputs=rows(*_BESIDE_THE_FACTORS[task]), model_use=ModelUse.CLEARS,
            obeys_events=True,
        ),
        question(
            "impute", "Fill the gaps, and name what was filled.", Imputation, o.VERSION,
            inputs=rows(),
        ),
        question(
            "profile", "Show the depth at which each seam turns dangerous.", ProfileReport,
            o.WHERE, o.VERSION,
        ),
        question(
            "check", "Check a model against new measurements. Exits 1 if it has drifted.",
            CheckReport, o.VERSIONS, o.TARGET, o.POSITIVE,
            inputs=rows(task.target, f.ZONE, names=(Role.SITE,)),
        ),
        question(
            "map", "Draw the gas map of one seam, and say where to drill next.", MapReport,
            o.WHERE, *o.MAP, o.VERSION,
        ),
    ]  # fmt: skip


SECTION = Question(
    "assess",
    "section",
    "Assess each section from its measuring points.",
    Section,
    inputs={
        "rows": ColumnSpec(
            (*POINT_FIELDS, *f.POSITIONS, *f.ADSORPTION, f.POROSITY, *f.RESIDUALS),
            (*SECTION_NAMES, Role.SITE, Role.DATE),
            has_factors=True,
            not_shared=(f.PRESSURE, f.CONTENT),
        ),
        "events": ColumnSpec(EVENT_FIELDS, (*SECTION_NAMES, Role.LOCATION, Role.DATE), is_log=True),
    },
    task=Task.OUTBURST,
    obeys_events=True,
    options=(o.BY, *o.SHOWN),
    form="section.html",
    example={
        "rows": [
            {"section": "East 2", "strike_m": strike, "depth_m": depth}
            | {"gas_pressure_mpa": 0.4, "gas_content_m3_t": 4.5}
            for strike, depth in ((0, 450), (0, 500), (300, 560))
        ],
        "events": [{"section": "West 1", "date": "2024-05-06", "depth_m": 640}],
    },
)
FACE = Question(
    "assess",
    "face",
    "Say whether each working face may advance, and how far.",
    Face,
    inputs={
        "rows": ColumnSpec(
            (*FACE_FIELDS, *LEVELS),
            FACE_ROLES,
            not_shared=(*f.FACE_INDICES, *f.RESIDUALS, f.ADVANCE, f.DRIVEN),
        )
    },
    options=o.SHOWN,
    form="face.html",
    example={
        "rows": [
            {
                "face": "1121",
                "date": f"2026-03-0{cycle}",
                "cycle": cycle,
                "chainage_m": 92 + 8 * cycle,
            }
            | {"hole": hole, "hole_depth_m": 10, "k1": 0.21, "cuttings_kg_m": 3.2}
            for cycle in (1, 2)
            for hole in (1, 2, 3)
        ]
    },
)
DRAINAGE = Question(
    "assess",
    "drainage",
    "Check each unit's drainage, and say what is left to drain.",
    Drainage,
    inputs={
        "rows": ColumnSpec(
            (*f.RESIDUALS, f.CHAINAGE, f.OFFSET, f.DEPTH, f.ZONE, f.PRECURSOR),
            (*UNIT_NAMES, Role.FACE, Role.SITE, Role.DATE),
            not_shared=f.RESIDUALS,
        ),
        "units": ColumnSpec(
            f.UNIT_FIELDS,
            (*UNIT_NAMES, Role.SECTION, Role.FACE, Role.MEASURE),
            has_factors=True,
            not_shared=(f.DRAINED,),
        ),
    },
    task=Task.GAS_CONTENT,
    options=o.SHOWN,
    form="drainage.html",
    example={
        "rows": [
            {"unit": "U1", "chainage_m": chainage, "residual_content_m3_t": 5.1}
            for chainage in (40, 80, 120, 160)
        ],
        "units": [
            {"unit": "U1", "measure": "strip_cross_strata", "from_m": 0, "to_m": 200}
            | {"gas_content_m3_t": 11, "drained_m3": 180_000, "reserves_t": 30_000}
            | {"longest_days": 200, "shortest_days": 180}
        ],
    },
)
QUESTIONS = [*(question for task in Task for question in _about(task)), SECTION, FACE, DRAINAGE]


def question_at(path: str) -> Question:
    return next(question for question in QUESTIONS if question.path == path)
