"""Cells that the workbook reader shows otherwise than Excel does."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable
from xml.etree import ElementTree

from flavorwatch.errors import UserError

_FORMULA = re.compile(rb"<(\w+:)?f[\s>/]")
_STYLES, _PERCENT_FORMATS = "xl/styles.xml", {"9", "10"}
# Within a number format, these are printed and scale nothing.
_LITERAL = re.compile(r'"[^"]*"|\\.')


def check_formulas(content: bytes, sheet: str, source: str) -> None:
    """Refuse an `.xlsx` worksheet with a formula that has no stored value."""
    for cell in _elements(content, sheet, "c", _FORMULA):
        formula, value = cell.findtext("{*}f"), cell.findtext("{*}v")
        # A formula may rightly give empty text, and its cell then says that it holds text.
        if formula is not None and not value and (value is None or cell.get("t") != "str"):
            raise UserError(
                f"{source}, cell {cell.get('r')}: the formula ={formula} has no stored value. "
                "Open the workbook in Excel or LibreOffice and save it, or type the number."
            )


def check_percents(content: bytes, sheet: str, source: str) -> None:
    """Refuse an `.xlsx` worksheet with a number that shows as a percentage: 60% is kept as 0.6."""
    shown = _PERCENT_FORMATS | {
        each.get("numFmtId")
        for each in _elements(content, None, "numFmt")
        if "%" in _LITERAL.sub("", each.get("formatCode", ""))
    }
    styles = [each for group in _elements(content, None, "cellXfs") for each in group]
    percents = {str(index) for index, each in enumerate(styles) if each.get("numFmtId") in shown}
    for cell in _elements(content, sheet, "c") if percents else ():
        if cell.get("s") in percents and cell.get("t", "n") == "n" and cell.findtext("{*}v"):
            raise UserError(
                f"{source}, cell {cell.get('r')}: a percentage is stored as a fraction. "
                "Format the cells as numbers, and write 60 for 60%."
            )


def _elements(
    content: bytes, sheet: str | None, tag: str, sign: re.Pattern[bytes] | None = None
) -> Iterable[ElementTree.Element]:
    """Return the elements of a worksheet, or else of the styles, if its text shows some `sign`."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return ()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if ("xl/workbook.xml" if sheet else _STYLES) not in archive.namelist():
            return ()
        try:
            text = archive.read(_worksheet_path(archive, sheet) if sheet else _STYLES)
            if sign and not sign.search(text):
                return ()
            return ElementTree.fromstring(text).iterfind(f".//{{*}}{tag}")
        except (KeyError, StopIteration, ElementTree.ParseError) as error:
            raise zipfile.BadZipFile(f"the sheet {sheet or _STYLES!r} is damaged") from error


def _worksheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
