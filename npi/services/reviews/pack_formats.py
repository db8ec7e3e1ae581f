"""The formats that a pack is written in. Each renderer is imported only when it is used."""

from collections.abc import Callable
from dataclasses import dataclass

from npi.config import Settings
from npi.model.diagnostics import Diagnostic, InputError
from npi.reports.pack.document import Pack


@dataclass(frozen=True)
class PackFormat:
    title: str
    media_type: str
    render: Callable[[Pack], bytes]


def _pdf(pack: Pack) -> bytes:
    from npi.reports.pack import pdf

    return pdf.render(pack, Settings().fonts)


def _slides(pack: Pack) -> bytes:
    from npi.reports.pack import slides

    return slides.render(pack)


def _workbook(pack: Pack) -> bytes:
    from npi.reports.pack import workbook

    return workbook.render(pack)


def _html(pack: Pack) -> bytes:
    from npi.reports.pack import html

    return html.render(pack)


_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    ".pdf": PackFormat("PDF", "application/pdf", _pdf),
    ".pptx": PackFormat("PowerPoint", f"{_OFFICE}.presentationml.presentation", _slides),
    ".xlsx": PackFormat("Excel", f"{_OFFICE}.spreadsheetml.sheet", _workbook),
    ".html": PackFormat("HTML", "text/html; charset=utf-8", _html),
}


def pack_format(suffix: str) -> PackFormat:
    if suffix.lower() not in FORMATS:
        message = f'A pack cannot be written as "{suffix}"' if suffix else "The file's name has no ending"
        raise InputError(Diagnostic("pack-format", message, f"End it in one of: {', '.join(FORMATS)}."))
    return FORMATS[suffix.lower()]
