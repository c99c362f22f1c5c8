"""Receiving ledgers."""

from collections.abc import Collection
from pathlib import PureWindowsPath
from typing import NamedTuple

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from firedamp import input_limits
from firedamp.api.queries import ReadingQuery
from firedamp.tables.read.delimited import check_lines
from firedamp.tables.read.ledger import Ledger, ReadingOptions
from firedamp.tables.read.workbooks import is_workbook
from firedamp_models.messages import Fault, FiredampError, Message, quoted


class Upload(NamedTuple):
    content: bytes
    name: str
    options: ReadingOptions
    part: str = "file"

    def ledger(self, expected: Collection[str] = ()) -> Ledger:
        return Ledger.read(self.content, self.name, self.options, expected)


class _InMemoryParser(MultiPartParser):
    spool_max_size = input_limits.BULK_BYTES  # so that a read-only root is enough


async def receive_uploads(
    request: Request, query: ReadingQuery, most: int = 1, *, others: Collection[str] = ()
) -> list[Upload]:
    """Up to `most` files, from the parts named `file` and `others`."""
    try:
        form = await _InMemoryParser(request.headers, request.stream(), max_files=most).parse()
    except FiredampError:
        raise
    except (MultiPartException, KeyError, ValueError) as error:
        raise FiredampError("invalid_upload") from error
    sent = [(part, file) for part in ("file", *others) for file in form.getlist(part)]
    files = [(part, file) for part, file in sent if isinstance(file, UploadFile)]
    if "file" not in form or len(files) < len(sent):
        raise FiredampError("invalid_upload")
    if strange := [key for key in form if key not in ("file", *others, *ReadingQuery.model_fields)]:
        raise FiredampError("invalid_input", [Fault(strange[0], Message("belongs_in_query"))])
    parts = {key: list(map(str, form.getlist(key))) for key in ReadingQuery.model_fields}
    options = ReadingOptions.parse(
        sheet=query.sheet or next(filter(None, parts["sheet"]), None),
        rename=query.rename + parts["rename"],
        unit=query.unit + parts["unit"],
        ignore=",".join(query.ignore + parts["ignore"]),
        encoding=query.encoding or next(filter(None, parts["encoding"]), None),
        positive=getattr(query, "positive", None),
    )
    uploads = [Upload(await file.read(), _name(file), options, part) for part, file in files]
    await form.close()  # or each file would be held twice
    for upload in (upload for upload in uploads if not is_workbook(upload.content)):
        check_lines(upload.content, input_limits.REQUEST_ROWS)
    return uploads


def _name(file: UploadFile) -> str:
    return quoted(PureWindowsPath(file.filename or "table").name)
