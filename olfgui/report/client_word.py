"""The client's report as a Word file, with real headings and tables, so that it can be edited."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from io import BytesIO
from itertools import pairwise
from typing import Any

from olfgui.model.panel.study_settings import Section
from olfgui.report.client import ClientReport
from olfgui.report.document import table_parts
from olfgui.report.table import DEMO_MARK, Table

TEXT_WIDTH_MM, LOGO_BOX_MM = 174, (50, 18)
CELL_MARGINS_MM, MM_PER_POINT = 2, 25.4 / 72
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def word_bytes(
    report: ClientReport, pictures: Mapping[Section, Sequence[bytes]], logo: bytes = b""
) -> bytes:
    """The .docx file. The sections' `pictures` and the `logo` are PNG files."""
    from docx import Document
    from docx.shared import Mm, Pt

    document = Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(18)
    about, title = document.core_properties, _plain(report.title)
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    normal: Any = document.styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = (
        "Arial",
        Pt(10),
        Pt(5),
    )
    page.footer.paragraphs[0].text = f"{title} · {DEMO_MARK}" if report.demo else title
    if logo:
        shape = document.add_picture(BytesIO(logo))
        scale = min(Mm(LOGO_BOX_MM[0]) / shape.width, Mm(LOGO_BOX_MM[1]) / shape.height)
        shape.width, shape.height = (Mm(side.mm * scale) for side in (shape.width, shape.height))
    document.add_heading(title, 0)
    document.add_paragraph(report.subtitle)
    for place, sentence in enumerate(report.answer):
        run = document.add_paragraph().add_run(_plain(sentence))
        if place == 0:
            run.bold, run.font.size = True, Pt(13)
    for section in report.sections:
        document.add_heading(section.title, 1)
        for part, following in pairwise([*section.parts, None]):
            if isinstance(part, Table):
                _add_table(document, part)
            elif part:
                paragraph = document.add_paragraph(_plain(part))
                paragraph.paragraph_format.keep_with_next = section.key in pictures or isinstance(
                    following, Table
                )
        for picture in pictures.get(section.key, ()):
            document.add_picture(BytesIO(picture), width=Mm(TEXT_WIDTH_MM))
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _ems(text: str) -> float:
    """About how wide the text is in bold Arial, in units of the type's size."""
    return sum(0.72 if letter.isupper() or letter == "%" else 0.58 for letter in text)


def _add_table(document: Any, table: Table) -> None:
    """A wide table is split evenly, and each part has the first column."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement, parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Mm, Pt

    texts = [[each.heading, *map(each.text, range(table.row_count))] for each in table.columns]
    # A heading may wrap between its words. Slightly smaller type is better than two parts.
    ems = [min(max(map(_ems, [*head.split(), *cells, "00"])), 15) for head, *cells in texts]
    room = TEXT_WIDTH_MM - CELL_MARGINS_MM * len(ems)
    size = next((each for each in (8, 7, 6.5) if each * MM_PER_POINT * sum(ems) <= room), 8)
    widths = [CELL_MARGINS_MM + size * MM_PER_POINT * each for each in ems]
    for part in table_parts(widths, TEXT_WIDTH_MM):
        grid = document.add_table(table.row_count + 1, len(part), "Light List Accent 1")
        grid.autofit = False
        sides = "".join(f'<w:{side} w:w="50" w:type="dxa"/>' for side in ("left", "right"))
        margins = parse_xml(f"<w:tblCellMar {nsdecls('w')}>{sides}</w:tblCellMar>")
        grid._tbl.tblPr.insert_element_before(margins, "w:tblLook")
        stretch = min(TEXT_WIDTH_MM / sum(widths[at] for at in part), 1.6)
        for column, at in zip(grid.columns, part, strict=True):
            column.width = Mm(widths[at] * stretch)
        grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # On every page.
        for number, row in enumerate(grid.rows):
            for cell, at in zip(row.cells, part, strict=True):
                cell.width, paragraph = Mm(widths[at] * stretch), cell.paragraphs[0]
                paragraph.add_run(_plain(texts[at][number])).font.size = Pt(size)
                paragraph.paragraph_format.space_after = Pt(1)
                paragraph.paragraph_format.keep_with_next = number < table.row_count <= 40
                if not table.columns[at].is_text:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        document.add_paragraph()
