"""Finding a formula that was never calculated, which the workbook reader shows as an empty cell."""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

from flavorwatch.errors import UserError

_FORMULA = re.compile(rb"<(\w+:)?f[\s>/]")


def check_formulas(content: bytes, sheet: str, source: str) -> None:
    """Refuse an `.xlsx` worksheet with a formula that has no stored value."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        try:
            text = archive.read(_worksheet_path(archive, sheet))
            cells = (
                ElementTree.fromstring(text).iterfind(".//{*}c") if _FORMULA.search(text) else ()
            )
        except (KeyError, StopIteration, ElementTree.ParseError) as error:
            raise zipfile.BadZipFile(f"the sheet {sheet!r} is damaged") from error
    for cell in cells:
        formula, value = cell.findtext("{*}f"), cell.findtext("{*}v")
        # A formula may rightly give empty text, and its cell then says that it holds text.
        if formula is not None and not value and (value is None or cell.get("t") != "str"):
            raise UserError(
                f"{source}, cell {cell.get('r')}: the formula ={formula} has no stored value. "
                "Open the workbook in Excel or LibreOffice and save it, or type the number."
            )


def _worksheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
