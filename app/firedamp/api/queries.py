"""Query parameters. Each route names its own, and any other is refused: a misspelt `model` would
silently be answered by another seam's model."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from firedamp.store.versions import DEFAULT_NAME

AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class NoQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ModelQuery(NoQuery):
    model: str = Field(DEFAULT_NAME, description="The name of the model and of its limits.")


class PredictQuery(ModelQuery):
    explain: bool = Field(False, description="Add each factor's contribution.")


class DocumentQuery(ModelQuery):
    lang: Annotated[Literal["en", "zh"] | None, AnyCase] = Field(
        None, description="Default: Accept-Language."
    )


class ReadingQuery(NoQuery):
    """These may also be sent as parts of the form."""

    sheet: str | None = Field(None, description="The sheet to read.")
    rename: list[str] = Field([], description="HEADER=FIELD")
    unit: list[str] = Field([], description="HEADER=UNIT")
    ignore: list[str] = Field([], description="Columns not to read: A,B")
    encoding: str | None = Field(None, description="Of text that is not UTF-8, GBK or UTF-16.")


class FileQuery(PredictQuery, DocumentQuery, ReadingQuery):
    format: Annotated[Literal["csv", "xlsx", "json"] | None, AnyCase] = Field(
        None, description="Default: xlsx for a workbook, else csv."
    )


class GroundQuery(DocumentQuery):
    where: list[str] = Field([], max_length=100, description="COL=VALUE, such as seam=13-1")


class ProfileQuery(GroundQuery):
    format: Annotated[Literal["json", "html", "xlsx"], AnyCase] = "json"


class CheckQuery(DocumentQuery):
    version: list[str] = Field([], description="Default: the active one.")
    format: Annotated[Literal["json", "html"], AnyCase] = "json"


class CheckFileQuery(CheckQuery, ReadingQuery):
    positive: str | None = Field(None, description="The labels that mean an outburst: A,B")


class AssessQuery(DocumentQuery):
    format: Annotated[Literal["json", "html"], AnyCase] = "json"


class AssessFileQuery(DocumentQuery, ReadingQuery):
    format: Annotated[Literal["csv", "xlsx", "html", "json"] | None, AnyCase] = Field(
        None, description="Default: xlsx for a workbook, else csv."
    )


class Grouping(NoQuery):
    by: list[str] = Field([], description="COL,COL. Default: mine, seam and section.")


class SectionQuery(AssessQuery, Grouping):
    pass


class SectionFileQuery(AssessFileQuery, Grouping):
    pass
