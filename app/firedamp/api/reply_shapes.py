"""The types of a question's replies, from its own description of its outputs."""

from functools import cache
from typing import Any, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from firedamp.api.errors import Error
from firedamp.api.inputs import Name
from firedamp.api.ledger_view import ResultColumns
from firedamp.questions.question import Question
from firedamp_models.artifact.card import Notice
from firedamp_models.assessments.by_place import UnmatchedName
from firedamp_models.assessments.explanation import ExplanationResults
from firedamp_models.assessments.modelled import Modelled
from firedamp_models.messages import Message


@cache
def result_of(judge: Any) -> Any:
    keys: dict[str, Any] = {"id": Name} if judge.is_by_row else {}
    for output in (output for output in judge.outputs if output.key):
        parent, _, key = output.key.rpartition(".")
        kind = str | None if output.kind == Message | None else output.kind
        (keys.setdefault(parent, {}) if parent else keys)[key] = kind
    if issubclass(judge, Modelled):
        keys |= {o.key: NotRequired[o.kind] for o in ExplanationResults.outputs if o.key}
    shape = _closed(judge.__name__, keys)
    shape.__doc__ = judge.__doc__
    return shape


def reply_of(question: Question) -> Any:
    if not question.judges_rows:
        return question.judge.reply
    many = _results(question.judge, *question.parts)
    return many | ResultColumns if question.rows_stand_alone else many


@cache
def _results(judge: Any, *parts: str) -> Any:
    keys: dict[str, Any] = {"results": _list_of(result_of(judge) | Error)}
    keys |= {name: _list_of(result_of(judge.part_types[name])) for name in parts}
    keys |= dict.fromkeys(("summary", "warnings"), NotRequired[list[Notice]])
    keys["unmatched_names"] = NotRequired[list[UnmatchedName]]
    return _closed(f"{judge.__name__}Results", keys | {"reading": NotRequired[list[str]]})


def _list_of(kind: Any) -> Any:
    return list[kind]


def _closed(name: str, keys: dict[str, Any]) -> Any:
    kinds = {
        key: _closed(name + key.title(), kind) if isinstance(kind, dict) else kind
        for key, kind in keys.items()
    }
    return with_config(ConfigDict(extra="forbid"))(TypedDict(name, kinds))  # type: ignore[operator]
