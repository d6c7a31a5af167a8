"""Reads the report's page back."""

import base64
import io
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
from PIL import Image

from privkit._report.save import save_report
from privkit._types.settings import no_progress

COVER, MIDDLE_OF_A_PERSON = 0x60, (30, 65)


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def text(self):
        parts = (each if isinstance(each, str) else each.text for each in self.children)
        return " ".join(" ".join(parts).split())

    def all(self, tag=None):
        inner = [each for each in self.children if isinstance(each, Element)]
        found = [each for child in inner for each in (child, *child.all())]
        return [each for each in found if tag in (None, each.tag)]

    def section(self, name):
        (found,) = (each for each in self.all("section") if each.attributes["id"] == name)
        return found

    def rows(self):
        return [[cell.text for cell in row.all("td")] for row in self.all("tr") if row.all("td")]

    def pictures(self):
        addresses = (each.attributes["src"] for each in self.all("img"))
        return [Image.open(io.BytesIO(base64.b64decode(a.partition(",")[2]))) for a in addresses]


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attributes):
        self.open[-1].children.append(element := Element(tag, dict(attributes)))
        if tag not in ("meta", "img"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, text):
        self.open[-1].children.append(text)


def page(path="r.html"):
    parser = _Parser()
    parser.feed(Path(path).read_text(encoding="utf-8"))
    (root,) = parser.open
    return root


def page_of(report):
    save_report(report, Path("r.html"), no_progress, force=False)
    return page()


def is_covered(picture, at=MIDDLE_OF_A_PERSON):
    patch = np.asarray(picture.convert("RGB").crop((at[0] - 4, at[1] - 4, at[0] + 4, at[1] + 4)))
    return np.abs(patch.astype(int) - COVER).max() < 12
