"""The lab's own part of its certificates, checked before it is recorded."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

from flavorwatch.errors import UserError
from flavorwatch.ledger.records import LetterheadRecord
from flavorwatch.processing.change import Change
from flavorwatch.tables.table import clean_text
from flavorwatch.tables.text import read_bytes

_MOST_MB = 10
# Sharp in print at the size that a certificate gives it, and small enough to be in every page.
_LOGO_PIXELS = (600, 200)


def set_letterhead(
    change: Change,
    name: str | None,
    address: str | None,
    logo: str | None,
    fields: Sequence[str] | None,
) -> LetterheadRecord:
    """Record a letterhead. Whatever is None stays as it is, and whatever is empty is removed."""
    old = change.state.find(LetterheadRecord, LetterheadRecord.key()) or LetterheadRecord()
    new = LetterheadRecord(
        old.name if name is None else clean_text(name),
        old.address if address is None else clean_text(address),
        old.logo if logo is None else logo and _picture(Path(logo)),
        old.fields if fields is None else tuple(filter(None, map(clean_text, fields))),
    )
    if new != old:
        change.put(new.key(), new)
    return new


def _picture(path: Path) -> str:
    """Return a picture as a small PNG, in base 64."""
    from PIL import Image, ImageOps

    content, small = io.BytesIO(read_bytes(path, _MOST_MB)), io.BytesIO()
    try:
        with Image.open(content, formats=["PNG", "JPEG"]) as given:
            picture = ImageOps.exif_transpose(given).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(f"{path} cannot be read as a logo. Save it as PNG or JPEG.") from error
    picture.thumbnail(_LOGO_PIXELS)
    picture.quantize().save(small, "PNG", optimize=True)
    return base64.b64encode(small.getvalue()).decode()
