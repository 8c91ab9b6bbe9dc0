"""Word documents, which are read as the web page that they would make."""

import re

from tables.formats import office, plain, webpage
from tables.formats.document import Document
from tables.formats.draft import Draft
from tables.formats.limits import require_few_pieces
from tables.formats.markup import html_text
from tables.formats.source import Source

_STYLES = "p[style-name='Title'] => h1:fresh"
_NOTE_MARK = re.compile(r'<sup>(?:<sup>)?<a href="#(?:foot|end)note-[^<]*</a></sup>')
_NOTES = re.compile(r'<ol><li id="(?:foot|end)note-')


def claims(source: Source) -> bool:
    return source.suffix in (".docx", ".docm", ".dotx")


def read(source: Source) -> list[Draft]:
    html, *footnotes = _NOTES.split(_NOTE_MARK.sub("", _as_html(source.data)), maxsplit=1)
    if footnotes:
        source.notes.append("Left out the footnotes.")
    if "<img" in html:
        source.notes.append("Left out the pictures. A table in a picture cannot be read.")
    document = Document(source)
    webpage.walk(html, document)
    if (drafts := document.tables()) or re.search("<(?:table|ol|ul)>", html):
        return drafts
    # Nothing but paragraphs: a list that was typed, one entry a line.
    lines = re.split("</(?:p|h[1-6])>|<br />", re.sub("<h[1-6]>", "# ", html))
    return plain.read_text("\n".join(map(html_text, lines)))


def _as_html(data: bytes) -> str:
    import mammoth

    parts = office.parts_of(data)
    tags = sum(part.count(b"<") - part.count(b"</") for name, part in parts.items() if name.endswith(".xml"))
    require_few_pieces(tags, "pieces of text and formatting")
    with office.refusing_damage("a Word document"):
        converted = mammoth.convert_to_html(
            office.as_file(parts),
            style_map=_STYLES,
            include_embedded_style_map=False,
            ignore_empty_paragraphs=False,
            convert_image=mammoth.images.img_element(lambda image: {"src": ""}),
        )
    return str(converted.value)
