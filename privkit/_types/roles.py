"""The roles that the engine or several plugins share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from privkit._types.backend import Role
from privkit._types.clip import Pixels
from privkit._types.contracts import finding, pictures
from privkit._types.contracts.values import expect_number
from privkit._types.geometry import Box, Mask
from privkit._types.person import Face, FaceMesh, Hand, Landmarks, Sighting

if TYPE_CHECKING:
    from torch import Tensor


class PersonFinder(Protocol):
    """In a video it is given every frame. For that it may also have any of these.

    `find_in_video(pixels)` is a quicker `find`. `find_turned(pixels, known)` gives further people,
    who lie or are upside down, and gets a frame or two each second. `video_interval` is how many
    seconds apart its looks should be, if it is too slow for every frame. `video_threads` is how
    many frames it can search at once, each from a thread of its own.
    """

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        """Everyone in the picture, once each, with boxes in pixels. Masks are optional."""

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        """The audit's search, which must differ from `find`: another scale, say, or a flip."""


class PersonSegmenter(Protocol):
    """For video it may also have `segment_frames(frames, *, exact)`, to work in batches.

    That takes pairs of pixels and boxes, and yields the masks of each. If `exact`, a mask is the
    likeliest outline and not a cautious one. With `outlines_things = True` it is also asked for the
    boxes of what people carry.
    """

    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> Sequence[Mask]:
        """A mask for the person in each box, placed in the whole picture.

        In doubt, cover more, or give an `Outline`.
        """


class Landmarker(Protocol):
    def find_landmarks(self, pixels: Pixels, boxes: Sequence[Box]) -> Sequence[Landmarks | None]:
        """The joints of the person in each box, or None where no pose can be read."""


class FaceFinder(Protocol):
    """For video it may also have any of these.

    `find_faces_in_video(pixels)` is a quicker `find_faces`, for five frames a second.
    `glance_at_faces(pixels)` is quick enough for all others. Where it shows someone new, that
    frame is searched too. `video_threads` is as for a `PersonFinder`.
    """

    @property
    def sure_score(self) -> float:
        """The score from which a find is very likely a face."""

    def find_faces(self, pixels: Pixels) -> Sequence[Face]:
        """Every face, once each, with its five landmarks. Doubtful ones too."""

    def sweep_faces(self, pixels: Pixels) -> Sequence[Face]:
        """The audit's search, which must differ from `find_faces`."""


class FaceMesher(Protocol):
    def find_meshes(self, pixels: Pixels, faces: Sequence[Face]) -> Sequence[FaceMesh | None]:
        """The mesh of each face, or None where it shows none.

        A face's landmarks say which way is up. One without any is taken to be upright.
        """


class HandFinder(Protocol):
    def find_hands(self, pixels: Pixels, places: Sequence[Box]) -> Sequence[Hand]:
        """Every hand in or at these places, once each. A place is a few hands wide."""


class AgeJudge(Protocol):
    def childlike(self, pixels: Pixels, face: Face) -> float:
        """From 0 to 1: how likely this is to be taken for a child's face."""


class FaceEmbedder(Protocol):
    """The cloak attacks one that also has `embed_with_gradient(image, face)`.

    That takes an image as `Detector.candidates` does, and gives the vector as a tensor.
    """

    @property
    def threshold(self) -> float:
        """The cosine above which the model's users take two faces for the same person."""

    @property
    def sure_threshold(self) -> float:
        """A higher cosine, which different people hardly ever reach. `keep` needs it."""

    def embed_face(self, pixels: Pixels, face: Face) -> NDArray[np.float32]:
        """A unit vector for whose face is at that place, even if the place shows no face."""


class Detector(Protocol):
    """A detector of people or faces that can be attacked, and that then judges the saved file.

    With `is_slow = True` it gets fewer of the cloak's steps. `zooms` is the least and the most
    `zoom` at which it is likely to be run.
    """

    @property
    def threshold(self) -> float:
        """The score from which a box counts as a detected person."""

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        """Run as the model's own users run it: stock preprocessing, full precision."""

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """Every box that the model considers, differentiable with respect to `image`.

        `image` is float32 RGB in 0-1 with shape (1, 3, H, W), of any size, on the CPU. The model
        sees it at `zoom` times its usual input size. Returns, on the CPU, N logits whose sigmoid
        is the person score, and N boxes as fractions of the image: left, top, right, bottom.
        """


class Inpainter(Protocol):
    @property
    def side(self) -> int:
        """The longest side that it takes. Larger crops are shrunk for it."""

    def inpaint(
        self, pixels: Pixels, hole: NDArray[np.bool_], seed: int, progress: Callable[[float], None]
    ) -> Pixels:
        """A picture of the same size, of which only the hole is used. The hole arrives black.

        A slow backend calls `progress` with how much is done, from 0 to 1.
        """


class Embedder(Protocol):
    @property
    def threshold(self) -> float:
        """The cosine above which two embeddings are taken to show the same thing."""

    def embed(self, pixels: Pixels, inside: NDArray[np.bool_]) -> NDArray[np.float32]:
        """A unit vector for how the crop looks where `inside` is true."""


class SilhouetteAligner(Protocol):
    def align(self, mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
        """One person's mask as gait recognizers read it, always of one size. The body is 255."""


def _describe_finds(finds: Sequence[Sighting]) -> str:
    if not finds:
        raise ValueError("found nobody in a photo of one person")
    return f"found {len(finds)}, best score {max(find.score for find in finds):.2f}"


def _probe_segmenter(segmenter: PersonSegmenter, pixels: Pixels) -> str:
    whole = Box(0, 0, pixels.shape[1], pixels.shape[0])
    (mask,) = segmenter.segment(pixels, [whole])
    return f"its mask covers {mask.area / whole.area:.0%} of the photo"


def _probe_landmarker(landmarker: Landmarker, pixels: Pixels) -> str:
    (found,) = landmarker.find_landmarks(pixels, [Box(0, 0, pixels.shape[1], pixels.shape[0])])
    if found is None:
        raise ValueError("read no pose in a photo of one person")
    return f"it sees {np.count_nonzero(found.visibility > 0.5)} of {len(found.points)} joints"


def _probe_inpainter(inpainter: Inpainter, pixels: Pixels) -> str:
    step = -(-max(pixels.shape) // inpainter.side)
    truth = pixels[::step, ::step]
    hole = np.zeros(truth.shape[:2], bool)
    hole[len(hole) // 8 : len(hole) // 4, -len(hole) // 4 : -len(hole) // 8] = True
    filled = inpainter.inpaint(truth * ~hole[..., None], hole, 0, lambda fraction: None)
    error = np.abs(filled[hole].astype(np.int16) - truth[hole]).mean()
    return f"it fills a hole in the backdrop to within {error:.0f} of 255 levels"


def _probe_embedder(embedder: Embedder, pixels: Pixels) -> str:
    everywhere = np.ones(pixels.shape[:2], bool)
    own, mirrored, blank = (
        embedder.embed(np.ascontiguousarray(picture), everywhere)
        for picture in (pixels, pixels[:, ::-1], pixels * 0)
    )
    return f"similarity {own @ mirrored:.2f} to its mirror image, {own @ blank:.2f} to a blank"


def _probe_face_finder(finder: FaceFinder, pixels: Pixels) -> str:
    if not (faces := finder.find_faces(pixels)):
        raise ValueError("found no face in a portrait")
    return f"found {len(faces)}, best score {max(face.score for face in faces):.2f}"


def _probe_face_mesher(mesher: FaceMesher, pixels: Pixels) -> str:
    (mesh,) = mesher.find_meshes(pixels, [SAMPLE_FACE])
    if mesh is None:
        raise ValueError("read no face in a portrait")
    return f"its mesh overlaps the face's box by {mesh.box.iou(SAMPLE_FACE.box):.0%}"


def _probe_face_embedder(embedder: FaceEmbedder, pixels: Pixels) -> str:
    own, darker, blank = (
        embedder.embed_face(picture, SAMPLE_FACE) for picture in (pixels, pixels // 2, pixels * 0)
    )
    return f"similarity {own @ darker:.2f} to a darker copy, {own @ blank:.2f} to a blank"


SAMPLE_FACE = Face(
    Box(178, 62, 269, 176), ((200, 102), (247, 102), (220, 124), (199, 142), (240, 143))
)
"""Where the face is in the photo that a role's `probe` gets."""

FACE_FINDER: Role[FaceFinder] = Role(
    "face-finder",
    default="yunet",
    paper="scrfd",
    without="Faces were not searched for",
    contract=finding.FACE_FINDER_CONTRACT,
    probe=_probe_face_finder,
)
FACE_MESHER: Role[FaceMesher] = Role(
    "face-mesher",
    default="facemesh",
    without="No face's expression was read",
    contract=finding.FACE_MESHER_CONTRACT,
    probe=_probe_face_mesher,
)
HAND_FINDER: Role[HandFinder] = Role(
    "hand-finder",
    default="blazehand",
    without="No hand was looked for",
    contract=finding.HAND_FINDER_CONTRACT,
    probe=lambda finder, pixels: (
        f"found {len(finder.find_hands(pixels, [SAMPLE_FACE.box]))} hands on a bare face"
    ),
)
AGE_JUDGE: Role[AgeJudge] = Role(
    "age-judge",
    default="siglip",
    without="Children were not told from adults, so a child may have got an adult's face",
    contract={"childlike": lambda judge, *seen: expect_number(judge(*seen), "a chance", 0, 1)},
    probe=lambda judge, pixels: f"an adult is {judge.childlike(pixels, SAMPLE_FACE):.0%} childlike",
)
FACE_EMBEDDER: Role[FaceEmbedder] = Role(
    "face-embedder",
    default="sface",
    paper="arcface",
    without="Face recognition went unchecked",
    contract=pictures.FACE_EMBEDDER_CONTRACT,
    probe=_probe_face_embedder,
)
PERSON_FINDER: Role[PersonFinder] = Role(
    "finder",
    default="detr-yolox",
    fallback="detr",
    paper="yolov8x-seg",
    contract=finding.FINDER_CONTRACT,
    probe=lambda finder, pixels: _describe_finds(finder.find(pixels)),
)
PERSON_SEGMENTER: Role[PersonSegmenter] = Role(
    "segmenter",
    default="sam2",
    paper="yolov8x-seg",
    contract=finding.SEGMENTER_CONTRACT,
    probe=_probe_segmenter,
)
VIDEO_FINDER: Role[PersonFinder] = Role(
    "video-finder",
    default="yolox-nano",
    fallback="detr",
    follows=PERSON_FINDER,
    contract=finding.FINDER_CONTRACT,
    probe=PERSON_FINDER.probe,
)
SECOND_FINDER: Role[PersonFinder] = Role(
    "second-finder",
    default="detr",
    follows=PERSON_FINDER,
    contract=finding.FINDER_CONTRACT,
    probe=PERSON_FINDER.probe,
)
VIDEO_SEGMENTER: Role[PersonSegmenter] = Role(
    "video-segmenter",
    default="blazepose",
    without="Boxes stood in for the video's outlines, unless exact ones were needed",
    follows=PERSON_SEGMENTER,
    contract=finding.SEGMENTER_CONTRACT,
    probe=_probe_segmenter,
)
LANDMARKER: Role[Landmarker] = Role(
    "landmarker",
    default="blazepose",
    without="No pose was read",
    contract=finding.LANDMARKER_CONTRACT,
    probe=_probe_landmarker,
)
INPAINTER: Role[Inpainter] = Role(
    "inpainter",
    default="lama",
    paper="controlnet",
    fallback="patchwork",
    contract=pictures.INPAINTER_CONTRACT,
    probe=_probe_inpainter,
)
BODY_EMBEDDER: Role[Embedder] = Role(
    "body-embedder",
    default="dinov2",
    without="New faces were chosen without regard to age or sex",
    contract=pictures.EMBEDDER_CONTRACT,
    probe=_probe_embedder,
)
DETECTOR: Role[Detector] = Role(
    "detector",
    default="detr",
    paper="yolov3u",
    many=True,
    contract=finding.DETECTOR_CONTRACT,
    probe=lambda detector, pixels: _describe_finds(detector.detect(pixels, detector.threshold)),
)
CLOAK_DETECTOR: Role[Detector] = Role(
    "cloak-detector",
    default="detr,yolox-nano,yunet-detector",
    without="The cloak did not attack it",
    many=True,
    follows=DETECTOR,
    contract=finding.DETECTOR_CONTRACT,
    probe=DETECTOR.probe,
)
CLOAK_JUDGE: Role[Detector] = Role(
    "cloak-judge",
    default="fastestdet",
    without="It did not judge the cloak",
    many=True,
    contract=finding.DETECTOR_CONTRACT,
    probe=DETECTOR.probe,
)
SILHOUETTE_ALIGNER: Role[SilhouetteAligner] = Role(
    "silhouette-aligner",
    default="opengait",
    contract=pictures.ALIGNER_CONTRACT,
    probe=lambda aligner, pixels: "it gives {}x{}".format(*aligner.align(pixels[..., 0] > 0).shape),
)
CORE_ROLES: tuple[Role[Any], ...] = (
    *(PERSON_FINDER, PERSON_SEGMENTER, DETECTOR, INPAINTER, BODY_EMBEDDER),
    *(VIDEO_FINDER, SECOND_FINDER, VIDEO_SEGMENTER, LANDMARKER, CLOAK_DETECTOR, CLOAK_JUDGE),
    *(FACE_FINDER, FACE_MESHER, HAND_FINDER, AGE_JUDGE, FACE_EMBEDDER, SILHOUETTE_ALIGNER),
)
