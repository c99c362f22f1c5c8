"""Receiving ledgers."""

from pathlib import PureWindowsPath
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from firedamp import input_limits
from firedamp.api.route import Call
from firedamp.questions.options import READING, Texts
from firedamp.questions.question import Question
from firedamp.questions.run import File, missing_table
from firedamp.tables.read.delimited import check_lines
from firedamp.tables.read.workbooks import is_workbook
from firedamp_models.assessments.base import ROWS
from firedamp_models.messages import Fault, FiredampError, Message, quoted


class _Parser(MultiPartParser):
    spool_max_size = input_limits.BULK_BYTES  # so that a read-only root is enough
    has_ended = False  # Starlette would drop an unfinished last part, and say nothing

    def on_end(self) -> None:
        self.has_ended = True


async def receive_uploads(
    call: Call, question: Question, most: int | None = None
) -> tuple[dict[str, list[File]], dict[str, Any]]:
    """The files by table, and the query with the reading options that came as parts of the form."""
    most = most or (1 if question.takes_one_file else input_limits.FILES)
    parser = _Parser(call.request.headers, call.request.stream(), max_files=most)
    try:
        form = await parser.parse()
    except FiredampError:
        raise
    except (MultiPartException, KeyError, ValueError) as error:
        raise FiredampError("invalid_upload", most=most) from error
    tables = {"file" if name == ROWS else name: name for name in question.inputs}
    files: dict[str, list[File]] = {}
    for part, file in (item for item in form.multi_items() if item[0] in tables):
        if not isinstance(file, UploadFile):
            raise FiredampError("invalid_upload", most=most)
        name = quoted(PureWindowsPath(file.filename or "table").name)
        files.setdefault(tables[part], []).append((await file.read(), name))
    if not parser.has_ended or ROWS not in files:
        raise FiredampError("invalid_upload", most=most)
    options = _with_parts(call.query, form, list(tables))
    await form.close()  # or each file would be held twice
    for content, _ in (file for each in files.values() for file in each):
        if not is_workbook(content):
            check_lines(content, input_limits.REQUEST_ROWS)
    if "route" not in options:  # an inspection takes whatever is there so far
        missing_table(question, files)
    return files, options


def _with_parts(query: dict[str, Any], form: FormData, files: list[str]) -> dict[str, Any]:
    options, known = dict(query), {option.name: option for option in READING}
    for name, value in (item for item in form.multi_items() if item[0] not in files):
        if name not in known or isinstance(value, UploadFile):
            raise FiredampError("invalid_input", [Fault(name, Message("belongs_in_query"))])
        if known[name].kind is Texts:
            options[name] = [*options[name], *known[name].value([value])]
        elif value and options[name]:
            raise FiredampError(
                "invalid_input", [Fault(name, Message("option_twice", option=name))]
            )
        else:
            options[name] = options[name] or value or None
    return options
