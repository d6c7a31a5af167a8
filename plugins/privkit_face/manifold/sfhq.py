"""The contact sheets of SFHQ, David Beniaguev's data set of generated faces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from privkit import Backend, Face, Model, ModelFile, Role

_IMAGES = (
    "https://raw.githubusercontent.com/SelfishGene/SFHQ-dataset/"
    "4c898bc7936c19c201a163c4d636943e80d7bc19/images"
)


@dataclass(frozen=True)
class Sheet:
    name: str
    sha256: str
    rows: int
    columns: int
    left_out: dict[int, tuple[int, ...]]
    """By row, the columns whose faces may be taken for children's, or are otherwise unfit."""

    def adults(self, faces: Sequence[Face]) -> Iterator[Face]:
        """Of the faces found on this sheet. Each is placed in the grid by its middle."""
        if not faces:
            return
        typical = sorted(face.box.area for face in faces)[len(faces) // 2]
        tiles = [face for face in faces if face.box.area >= typical / 3]
        rows = _cells([face.box.top + face.box.bottom for face in tiles], self.rows)
        columns = _cells([face.box.left + face.box.right for face in tiles], self.columns)
        for row, column, index in sorted(zip(rows, columns, range(len(tiles)), strict=True)):
            if column not in self.left_out.get(row, ()):
                yield tiles[index]


def _cells(places: list[int], count: int) -> list[int]:
    first, span = min(places), max(1, max(places) - min(places))
    return [round((place - first) / span * (count - 1)) for place in places]


SHEETS = (
    Sheet(
        "SFHQ_sample_4x8.jpg",
        "9c7c9be40199f5628efd0c5baa44a2f856e7a728ac2532aba266dcc2416ed3b8",
        *(4, 8, {1: (7,), 2: (0, 1)}),
    ),
    Sheet(
        "SFHQ_variability_ethnicity.jpg",
        "4bffebd2fb1b9a28690226e863ae084b39aaaeac829bcdc744f66f789dcc519f",
        *(6, 13, {0: (1,), 1: (10, 11, 12), 2: (1, 2, 11), 4: (12,), 5: (4, 8, 12)}),
    ),
    Sheet(
        "SFHQ_variability_expression.jpg",
        "dd7d7e574d73e823dadcf67f8cce5ad7d7734d77c1bd1fec76682d5e764c2cc7",
        *(5, 11, {0: (5, 6, 7), 1: (6, 7), 2: (6, 9), 4: (6, 8)}),
    ),
    Sheet(
        "SFHQ_variability_hair_style.jpg",
        "beea2dd8deaad8cd053455648acb1aaa2b80d49369b0958701113d86cfb541ce",
        *(5, 11, {1: (0, 2, 7), 2: (0, 6, 9), 3: (1,), 4: (0, 2, 4, 7)}),
    ),
)

SFHQ = Model(
    "sfhq",
    tuple(ModelFile(sheet.name, sheet.sha256, url=f"{_IMAGES}/{sheet.name}") for sheet in SHEETS),
    licence="MIT",
)
FACE_SHEETS: Role[Path] = Role("face-sheets", default=SFHQ.name, on_demand=True)
BACKEND = Backend(
    SFHQ.name,
    roles=(FACE_SHEETS,),
    load=lambda setup: setup.folders[SFHQ.name],
    models=(SFHQ,),
    summary="Generated faces, from which the manifold of faces builds itself",
)
