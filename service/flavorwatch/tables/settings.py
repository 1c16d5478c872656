"""TOML files that people type, as checked models. A fault is named with its line and remedy."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from flavorwatch.errors import UserError
from flavorwatch.tables.text import decode, read_bytes, suggestion
from flavorwatch.tables.toml_lines import Location, line_of

MAX_FILE_MB = 2
Settings = TypeVar("Settings", bound=BaseModel)

_SYNTAX_REMEDIES = {
    r"[“”‘’]": 'Use straight quotation marks (").',
    r"=\s*\d+,\d+\s*(#|$)": "Write decimals with a point, and a list in brackets: [93, 55].",
    r'"[^"]*\\': "Put a path with backslashes in single quotation marks.",
    r"^\s*```": "Delete the code fence.",
    r"^\s*\[": "Give a section once, or in double brackets if it repeats, as in [[compound]].",
    r"=\s*[\d.]+\s*[a-zA-Zµ%]": "Write a number without its unit, and text in quotation marks.",
    r"": 'Write each key once a section, as key = 1.5 or key = "text".',
}


class SettingError(ValueError):
    """A validator's complaint. `location` leads from what it validates to the key at fault."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location = location


class Section(BaseModel):
    """A table of a file that people type, in which a misspelt key is an error."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        str_strip_whitespace=True,
        str_min_length=1,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_true_as_one(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and info.field_name:
            annotation = cls.model_fields[info.field_name].annotation
            if bool not in (annotation, *get_args(annotation)):
                raise ValueError(f"{info.field_name} cannot be true or false. Give it a value.")
        return value


def load_settings(model_class: type[Settings], path: Path) -> Settings:
    """Read and check a TOML file."""
    text = decode(read_bytes(Path(path), MAX_FILE_MB), str(path), "Save the file as UTF-8.")
    return parse_settings(model_class, text, str(path))


def parse_settings(model_class: type[Settings], text: str, source: str) -> Settings:
    """Check TOML text against a model, and reject it whole at its first fault."""
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    try:
        return model_class.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{source}, {_syntax_fault(str(error), text)}") from error
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        location = fault["loc"] + getattr(fault.get("ctx", {}).get("error"), "location", ())
        message = _explain(fault, model_class)
        raise UserError(f"{source}, line {line_of(location, text)}: {message}") from error


def _syntax_fault(message: str, text: str) -> str:
    lines = text.rstrip().split("\n")
    place = re.search(r"at line (\d+)", message)
    number = min(int(place[1]), len(lines)) if place else len(lines)
    line = lines[number - 1].strip()
    remedy = next(remedy for sign, remedy in _SYNTAX_REMEDIES.items() if re.search(sign, line))
    return f"line {number}: {line[:60]!r} is not valid TOML ({message.split(' (at ')[0]}). {remedy}"


def _explain(fault: ErrorDetails, model_class: type[BaseModel]) -> str:
    key = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "the file")
    match fault["type"]:
        case "extra_forbidden":
            return (
                f"unknown key {key!r}. {suggestion(key, _keys_at(model_class, fault['loc'][:-1]))}"
            )
        case "missing":
            return f"{key!r} is missing. Add it."
        case "value_error":
            return str(fault["ctx"]["error"])
        case kind if kind == "string_too_short" or fault["input"] == "":
            return f"{key} is empty. Fill it in."
        case "tuple_type" | "list_type" if isinstance(fault["input"], dict):
            return f"{key} can repeat, so it takes double brackets. Write [[{key}]]."
        case "tuple_type" | "list_type":
            return f"{key} is a list. Put its values in square brackets."
        case "model_type":
            return f"{key} is a section. Put its keys under a heading in square brackets."
        case "zoneinfo_str":
            return f"{fault['input']!r:.60} is not a time zone. Write one like 'Europe/Madrid'."
        case "string_type":
            return f"{key} is text. Put it in quotation marks."
    return f"{key} cannot be {fault['input']!r:.60}. {fault['msg'].replace('Input', 'It', 1)}."


def _keys_at(model_class: type[BaseModel], location: Location) -> list[str]:
    fields = {field.alias or name: field for name, field in model_class.model_fields.items()}
    for depth, key in enumerate(location, start=1):
        if key in fields and (inner := _model_in(fields[str(key)].annotation)):
            return _keys_at(inner, location[depth:])
    return list(fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
