"""From a ledger to a stored model, or to a comparison of methods."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from firedamp.documents.training import render_reports
from firedamp.files import make_folder, replace_file
from firedamp.store.limits_by_place import limits_of_ground
from firedamp.store.recorded import RecordView
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import History, Store, new_version, version_files
from firedamp.tables.read.training_data import TrainingData
from firedamp_models.artifact import DEMOS
from firedamp_models.artifact.model import Model
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.messages import FiredampError, Language, Message
from firedamp_training.config import CrossValidationConfig, Progress, TrainingConfig
from firedamp_training.evaluation.validation import Evaluation
from firedamp_training.train import data_warnings, sampling_notes, suspect_warnings, train


@dataclass(frozen=True)
class Trained:
    model: Model
    evaluation: Evaluation
    reports: Mapping[Language, str]
    warnings: list[Message]


def train_version(
    data: TrainingData,
    config: TrainingConfig,
    validation: CrossValidationConfig,
    history: History,
    record: RecordView,
    on_progress: Progress,
) -> Trained:
    """The next version of `history`, ready to be stored there."""
    provenance = replace(data.provenance, name=history.name, version=new_version())
    model, evaluation = train(data.table, config, validation, provenance, on_progress)
    make_folder(history.root)
    registry = ModelRegistry(Store(history.root), [history.name], record)
    informed = registry.informed(model)
    try:
        limits_at = limits_of_ground(registry, informed, data.table.limits)
    except FiredampError:  # broken limits do not hold up a training
        limits_at = None
    reports = render_reports(evaluation, informed, data.notes, limits_at)
    warnings = [
        *data_warnings(evaluation.table.dataset),
        *evaluation.table.exclusions,
        *suspect_warnings(model.card),
        *sampling_notes(model.card),
        *[Message("model_drifted")] * informed.drifted,
    ]
    return Trained(model, evaluation, reports, warnings)


def limits_for(store: Store, name: str) -> Limits:
    """The limits at which clearances are scored. Broken ones do not hold up a training."""
    try:
        return ModelRegistry(store, coming=[name]).limits(name)
    except FiredampError:
        return STATUTE


def compare_methods(
    data: TrainingData,
    config: TrainingConfig,
    validation: CrossValidationConfig,
    on_progress: Progress,
) -> tuple[Evaluation, Mapping[Language, str]]:
    from firedamp_training.comparison import compare

    evaluation = compare(data.table, data.rule_measurements(), config, validation, on_progress)
    return evaluation, render_reports(evaluation, data.provenance, data.notes)


def rebuild_demos() -> None:
    from firedamp_training.demos import DEMO_TABLES, build_demo

    for task in DEMO_TABLES:
        model, evaluation = build_demo(task)
        (DEMOS / task).mkdir(exist_ok=True)
        for name, content in version_files(model, render_reports(evaluation, model, [])).items():
            replace_file(DEMOS / task / name, content)
