"""Finds the examples in the manual, and makes up the files that they read."""

import ast
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt
from PIL import Image

import privkit
from privkit.testing import FAKE_BACKEND, draw_face, draw_people
from tests import videos, walks
from tests.helpers import ROOT, USE

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("manifolds/*/*.md")),
]
FAKE_DEFAULTS = {role: USE[role.name] for role in (*FAKE_BACKEND.roles, privkit.INPAINTER)}
FAKE_DEFAULTS |= dict.fromkeys(
    (privkit.VIDEO_FINDER, privkit.SECOND_FINDER, privkit.VIDEO_SEGMENTER, privkit.CLOAK_DETECTOR),
    FAKE_BACKEND.name,
)

_PHOTOS = (".jpg", ".jpeg", ".png", ".webp", ".tif")
_VIDEOS = (".mp4", ".mov", ".mkv")
_WALK_FRAMES = 8
_VIDEO_FRAMES = 11


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    def command_lines(self):
        """Whatever runs privkit, with any variables that are set before it."""
        lines = self.text.replace("\\\n", " ").splitlines() if self.language != "python" else []
        ours = (line for line in lines if re.match(r"\s*(\$ )?(\w+=\S* +)*privkit( |$)", line))
        return [shlex.split(line.strip().removeprefix("$ "), comments=True) for line in ours]


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page):
    code = (token for token in _tokens(page) if token.type in ("code_block", "fence"))
    return [Block(page, token.map[0] + 1, token.info, token.content) for token in code]


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def code_spans(page):
    return [each.content for each in _inline(page) if each.type == "code_inline"]


def links(page):
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in _inline(page))
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    titles = (tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def _scene(people):
    scene = draw_people([(10, 10, 100, 190), (130, 10, 220, 190)][:people], width=240, height=240)
    for person in range(people):
        scene = draw_face(scene, (30 + 120 * person, 50, 80 + 120 * person, 106), 1000 + person)
    return scene


def make_photo(path, people=2):
    Image.fromarray(_scene(people)).save(path, quality=98, subsampling=0)


def _make_video(path, *, with_bystander):
    """A walker, and someone with a face who is too small to show a walk."""
    scene = draw_people([(6, 60, 46, 106)] * with_bystander, width=180, height=152)
    if with_bystander:
        scene = draw_face(scene, (14, 68, 38, 96), 1000)
    bodies = np.pad(walks.raw_walk(frames=_VIDEO_FRAMES), [(0, 0), (0, 0), (60, 0)])
    clothes = videos.texture(7, 180, 152, (60, 0, 0))
    videos.write(path, [np.where(body[..., None], clothes, scene) for body in bodies])


def make_input(path, *, for_gait=False, with_gallery=False):
    """A name says what it is. Any other is a folder: of photos, or for gait of walks."""
    path = Path(path)
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if (ROOT / path).exists() and path.suffix == "":
        path.symlink_to(ROOT / path)
    elif path.suffix in _PHOTOS:
        make_photo(path)
    elif path.suffix in _VIDEOS:
        _make_video(path, with_bystander=not for_gait)
    elif path.suffix == ".npy":
        walks.save(path, walks.walk(frames=_WALK_FRAMES))
    elif with_gallery:
        walks.save_tree(path, 2, ("nm-01", "nm-05"), _WALK_FRAMES)
    elif for_gait:
        walks.save_tree(path, 1, ("nm-05",), _WALK_FRAMES)
    else:
        path.mkdir()
        make_photo(path / "first.jpg")
        make_photo(path / "second.png")


def make_inputs_of_command(words, given):
    """`given` is what the command line was parsed into, by the parameters' names."""
    sources = [
        *given.get("inputs", ()),
        *filter(None, map(given.get, ("original", "tree", "source"))),
    ]
    for path in sources:
        make_input(path, for_gait=words.startswith("gait"), with_gallery=words == "gait evaluate")
    references = [each.rpartition("=")[0] for each in given.get("like") or ()]
    for path in [*references, *(given.get("except_like") or ())]:
        make_photo(path, people=1)
    if target := given.get("target"):
        walks.save_frames(target, walks.walk(5, frames=_WALK_FRAMES))
    if words == "audit":
        kept = [each.partition("=")[0] for each in given["person"] or () if "=keep" in each]
        privkit.protect(sources, given["protected"], people=dict.fromkeys(map(int, kept), "keep"))
    elif (copy := given.get("protected")) and not Path(copy).exists():
        Path(copy).symlink_to(Path(sources[0]).resolve())
    if words in ("apply", "audit") and given["plan"] and not Path(given["plan"]).exists():
        privkit.find_people(sources, plan=given["plan"])


def make_inputs_of_program(text):
    """The first argument of a call names an input, unless it is a call that saves."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            name, called = str(node.args[0].value), ast.unparse(node.func)
            if re.search(r"\.\w{3,4}$|/$", name) and not re.search(r"save|write|load", called):
                make_input(name, for_gait="SILHOUETTES" in ast.unparse(node))
