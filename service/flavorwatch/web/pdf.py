"""A certificate as a PDF, from the same page that a browser shows."""

from flavorwatch.errors import UserError

# A script shrinks the type in a browser. Here each size costs a layout, so there are few.
_SIZES_PT = (10, 8.5, 7, 6, 5.25)
_RUNNING_ON_PT = 8


def pdf_of(page: str, paper: str) -> bytes:
    """Return a page that needs no other file: on one sheet, if its type can be read there."""
    try:
        from weasyprint import CSS, HTML
        from weasyprint.urls import URLFetcher
    except (ImportError, OSError) as error:
        raise UserError(
            "A PDF needs the Pango library: `apt install libpangoft2-1.0-0 libharfbuzz-subset0`. "
            "Or write an .html file, and print that from a browser."
        ) from error
    document = HTML(string=page, url_fetcher=URLFetcher(allowed_protocols={"data"}))
    for size_pt in (*_SIZES_PT, _RUNNING_ON_PT):
        rules = f"@page {{ size: {paper} }} main {{ font-size: {size_pt}pt !important }}"
        laid_out = document.render(stylesheets=[CSS(string=rules)])
        if len(laid_out.pages) == 1:
            break
    written: bytes = laid_out.write_pdf()
    return written
