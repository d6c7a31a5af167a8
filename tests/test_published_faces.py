"""The published face models' inputs and outputs, on tiny stand-ins."""

import subprocess
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import onnxruntime
import pytest
import torch

import privkit
from privkit import FACE_FINDER, SAMPLE_FACE, Box, Face
from privkit_face.published.catalogue import BUFFALO_L, INSWAPPER, SFACE
from privkit_face.published.embedders import SFace
from privkit_face.published.paste import paste_back
from privkit_face.published.scrfd import Scrfd
from privkit_face.roles import Identity
from tests import tiny_face_models as tiny
from tests.face_rig import PHOTO, ROLES, SYNTHETIC_FACES, YUNET, backends, load, shared_folder
from tests.helpers import SAMPLE, read

pytestmark = pytest.mark.usefixtures("with_face_models")

# Written out again, so that a slip in the product's copy shows.
TEMPLATE = np.array(
    [
        (38.2946, 51.6963),
        (73.5318, 51.5014),
        (56.0252, 71.7366),
        (41.5493, 92.3655),
        (70.7299, 92.2041),
    ]
)
INNER_FACE = np.array([(18, 36), (94, 36), (94, 90), (70, 116), (42, 116), (18, 90)])
"""From the brows to the chin, on the template."""
CPU = SimpleNamespace(device=torch.device("cpu"))
RED = (255, 0, 0)


def placed(points, zoom=1.0, degrees=0.0, at=(0, 0)):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return zoom * np.asarray(points, float) @ [[cosine, sine], [-sine, cosine]] + at


def face_on(points):
    return Face(Box.around(*points.min(axis=0), *points.max(axis=0)), tuple(map(tuple, points)))


def patches(height, width, seed=0):
    cells = np.random.default_rng(seed).integers(0, 256, (height // 8, width // 8, 3), np.uint8)
    return cells.repeat(8, axis=0).repeat(8, axis=1)


def filled(colour, height, width):
    return np.full((height, width, 3), colour, np.uint8)


def unit(vector):
    return vector / np.linalg.norm(vector)


def embedding_of(scaled_crop, size):
    cells = scaled_crop.transpose(2, 0, 1).reshape(3, 28, 4, 28, 4).mean(axis=(2, 4))
    return unit(np.tanh(cells).ravel() @ tiny.projection(size) + tiny.embedding_offset(size))


def white_spots(pixels):
    is_white = (pixels.min(axis=2) > 235).astype(np.uint8)
    return cv2.connectedComponentsWithStats(is_white)[3][1:]


def test_listing_the_backends_imports_nothing_heavy():
    program = (
        "import sys; from privkit_face.published.catalogue import BACKENDS;"
        "print(len(BACKENDS), *{'torch', 'cv2', 'onnxruntime'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.split() == ["6"], run.stderr


@pytest.mark.filterwarnings("error")
def test_insightfaces_models_print_nothing_and_leave_no_files(
    own_face_models, tmp_path, monkeypatch, capfd
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    load("scrfd").find_faces(filled(RED, 50, 70))
    for name in ("arcface", "inswapper"):
        ROLES[name].probe(load(name), PHOTO)
    assert tuple(capfd.readouterr()) == ("", "")
    assert list(tmp_path.iterdir()) == [own_face_models]


@pytest.mark.parametrize(("name", "size", "spread"), [("sface", 128, 128), ("arcface", 512, 127.5)])
def test_an_embedder_sees_the_aligned_rgb_crop_in_its_range(name, size, spread):
    crop = patches(112, 112)
    scene = patches(400, 320, seed=1)
    scene[100:324, 40:264] = np.rot90(crop, -1).repeat(2, axis=0).repeat(2, axis=1)
    face = face_on(placed(TEMPLATE, zoom=2, degrees=90, at=(262.5, 100.5)))
    embedding = load(name).embed_face(scene, face)
    assert embedding.dtype == np.float32
    assert embedding == pytest.approx(embedding_of((crop - 127.5) / spread, size), abs=1e-5)


def test_sface_agrees_with_opencvs_own_recognizer(face_models):
    theirs = cv2.FaceRecognizerSF.create(str(tiny.weights_path(face_models, SFACE)), "")
    row = np.array([0, 0, 1, 1, *np.ravel(SAMPLE_FACE.landmarks), 1], np.float32)
    expected = theirs.feature(theirs.alignCrop(np.ascontiguousarray(PHOTO[..., ::-1]), row))
    assert load("sface").embed_face(PHOTO, SAMPLE_FACE) @ unit(expected.ravel()) > 0.999


@pytest.mark.parametrize("name", ["sface", "arcface"])
def test_a_covered_place_is_embedded_and_not_the_face_beside_it(name):
    embedder = load(name)
    covered = PHOTO.copy()
    covered[SAMPLE_FACE.box.slices] = 90
    before, after, beside_a_face = (
        embedder.embed_face(picture, SAMPLE_FACE)
        for picture in (PHOTO, covered, np.hstack([covered, PHOTO]))
    )
    assert np.linalg.norm(after) == pytest.approx(1)
    assert np.array_equal(after, beside_a_face)
    assert before @ after < embedder.threshold < embedder.sure_threshold


@pytest.fixture
def look(face_models):
    return Scrfd(tiny.weights_path(face_models, BUFFALO_L), CPU).look


@pytest.mark.parametrize("size", [(131, 197), (160, 2016), (700, 193)])
@pytest.mark.parametrize("stride", [8, 16, 32])
def test_scrfd_puts_boxes_and_landmarks_in_the_pictures_own_pixels(look, size, stride):
    scene = filled(0, *size)
    scene[96 : 96 + stride, 160 : 160 + stride] = RED
    # The finer levels see the square's parts as smaller faces.
    face = max(look(scene, 0.5), key=lambda face: face.box.area)
    left, top, right, bottom = np.multiply(tiny.SCRFD_REACH, stride)
    assert face.box == (160 - left, 96 - top, 160 + right, 96 + bottom)
    assert np.array_equal(face.landmarks, placed(tiny.SCRFD_POINTS, stride, at=(160, 96)))
    assert face.score == pytest.approx(255 / 128 - 1, abs=1e-4)


def test_scrfd_sees_rgb_up_to_the_last_pixel_and_keeps_to_the_threshold(look):
    scene = filled(0, 72, 104)
    scene[8:16, 8:16] = RED[::-1]
    scene[64:, 96:] = (179, 0, 0)
    assert [face.score for face in look(scene, 0.3)] == pytest.approx([179 / 128 - 1], abs=1e-4)
    assert look(scene, 0.5) == look(filled(0, 1, 1), 0.3) == []


def test_scrfd_gives_a_face_once(look):
    scene = filled(0, 64, 64)
    scene[24:32, 24:32], scene[32:40, 24:32] = (230, 0, 0), RED
    assert [face.box for face in look(scene, 0.5)] == [(16, 20, 40, 52)]


def test_scrfd_is_a_face_finder():
    scene = filled(0, 120, 200)
    scene[48:56, 136:144] = RED
    finder = backends(preset="paper").get(FACE_FINDER)
    faces = finder.find_faces(scene)
    assert max(face.score for face in faces) > finder.sure_score
    assert all(face.box.intersection(Box(136, 48, 144, 56)).area for face in faces)
    assert all(len(face.landmarks) == 5 for face in faces)


def swapped(scene, face, seed=5):
    identity = Identity(patches(112, 112, seed), face_on(TEMPLATE))
    return load("inswapper").swap(scene, face, identity, np.random.default_rng(0))


def swap_of(pixels, seed=5):
    latent = unit(embedding_of(patches(112, 112, seed) / 127.5 - 1, 512) @ tiny.EMAP)
    return tiny.SWAP_GAIN * np.asarray(pixels) + 255 * tiny.swap_tint(latent)


@pytest.mark.parametrize("seed", [5, 6])
def test_inswapper_gets_rgb_in_0_to_1_and_arcfaces_embedding_through_the_emap(seed):
    scene = patches(200, 240, seed=1)
    result = swapped(scene, face_on(placed(TEMPLATE, at=(58, 30))), seed)
    above_the_nose = np.s_[40:98, 60:168]
    assert np.abs(result - swap_of(scene, seed))[above_the_nose].max() < 0.6
    assert np.abs(swap_of(0, 5) - swap_of(0, 6)).max() > 10
    assert load("inswapper").needs_restoring


@pytest.mark.parametrize(("zoom", "degrees"), [(1, 0), (3, 25), (1.5, -100)])
def test_inswappers_template_is_moved_8_pixels_right_and_not_scaled(zoom, degrees):
    pose = {"zoom": zoom, "degrees": degrees, "at": (150, 200)}
    (spot,) = white_spots(swapped(filled(0, 600, 500), face_on(placed(TEMPLATE, **pose))))
    assert spot == pytest.approx(placed(np.subtract(tiny.SWAP_MARK, (8, 0)), **pose), abs=0.5)


def test_inswapper_agrees_with_insightfaces_own_call(face_models, recwarn):
    pytest.importorskip("insightface", reason="needs insightface, which brings a second OpenCV")
    from insightface.model_zoo import ArcFaceONNX
    from insightface.model_zoo.inswapper import INSwapper

    def theirs(kind, *file):
        path = str(tiny.weights_path(face_models, *file))
        return kind(path, onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"]))

    bgr, mirrored = (np.ascontiguousarray(each) for each in (PHOTO[..., ::-1], PHOTO[:, ::-1]))
    place = SimpleNamespace(kps=np.array(SAMPLE_FACE.landmarks, np.float32))
    embedding = theirs(ArcFaceONNX, BUFFALO_L, 1).get(mirrored[..., ::-1].copy(), place)
    source = SimpleNamespace(normed_embedding=unit(embedding))
    expected = theirs(INSwapper, INSWAPPER).get(bgr, place, source)[..., ::-1]
    identity = Identity(mirrored, SAMPLE_FACE)
    result = load("inswapper").swap(PHOTO, SAMPLE_FACE, identity, np.random.default_rng(0))
    assert np.abs(result.astype(int) - expected)[85:155, 190:255].max() <= 2


@pytest.mark.parametrize(
    ("zoom", "degrees", "at"),
    [
        (1, 0, (90, 60)),
        (0.2, 10, (90, 60)),
        (1, 0, (-45, -55)),
        (1.5, 30, (270, 110)),
        (6, 0, (-180, -290)),
    ],
    ids=["plain", "small", "in a corner", "turned, over the edge", "larger than the crop"],
)
def test_the_whole_inner_face_is_replaced_and_nothing_far_from_it(zoom, degrees, at):
    def inside(outline):
        corners = placed(outline, zoom, degrees, at).round().astype(np.int32)
        return cv2.fillPoly(np.zeros((260, 300), np.uint8), [corners], 1).astype(bool)

    scene = filled((250, 10, 240), 260, 300)
    result = swapped(scene, face_on(placed(TEMPLATE, zoom, degrees, at)))
    marked = inside([(46, 62), (66, 62), (66, 82), (46, 82)])
    assert np.abs(result - swap_of(scene))[inside(INNER_FACE) & ~marked].max() < 0.6
    near = inside([(-14, -6), (126, -6), (126, 134), (-14, 134)])
    assert np.array_equal(result[~near], scene[~near])
    assert (scene == (250, 10, 240)).all()


def test_a_square_that_is_pasted_small_is_averaged_and_fades_out():
    stripes = filled(0, 512, 512)
    stripes[:, ::2] = 200
    matrix = np.array([[4.0, 0, -40], [0, 4, -40]])
    row = paste_back(filled(0, 150, 160), stripes, matrix)[75, :, 0].astype(int)
    assert (row[20:128] == 100).all()
    assert not row[:11].any()
    assert np.abs(np.diff(row)).max() <= 13


def test_gfpgan_gets_rgb_in_minus_1_to_1_on_its_template_and_is_repeatable():
    """One pass, as it is slow. Fresh noise in place of the stored would show as grain."""
    scene = filled((230, 120, 20), 420, 330)
    scene[:, 200:] = 20, 60, 200
    pose = {"zoom": 0.5, "degrees": 15, "at": (110, 40)}
    face = face_on(placed(tiny.RESTORE_MARKS, **pose))
    restorer = load("gfpgan")
    randomness = torch.get_rng_state()
    result = restorer.restore(scene, face)
    assert torch.equal(torch.get_rng_state(), randomness)

    expected = (tiny.RESTORE_GAIN * (scene / 127.5 - 1) + tiny.RESTORE_TINT + 1) * 127.5
    for forehead in (np.s_[110:140, 150:190], np.s_[110:140, 210:260]):
        assert np.abs(result - expected)[forehead].max() < 0.6
    assert np.allclose(sorted(white_spots(result).tolist()), sorted(face.landmarks), atol=0.6)
    assert np.array_equal(result[360:], scene[360:])
    down_through_the_rim = result[:130, 180, 0].astype(int)
    assert np.abs(np.diff(down_through_the_rim)).max() < 10 < np.ptp(down_through_the_rim)


@pytest.mark.parametrize(
    ("offered", "device", "gpu"),
    [("CUDA", "cuda:1", 1), ("CUDA", "cpu", None), ("CoreML", "cuda", None)],
)
def test_cuda_is_used_only_if_offered_and_chosen(face_models, monkeypatch, offered, device, gpu):
    asked, real = [], onnxruntime.InferenceSession
    cpu = "CPUExecutionProvider"

    def on_the_cpu(path, options, providers):
        asked.extend(providers)
        return real(path, options, [cpu])

    available = [f"{offered}ExecutionProvider", cpu]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: available)
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_the_cpu)
    SFace(tiny.weights_path(face_models, SFACE), SimpleNamespace(device=torch.device(device)))
    assert asked[-1] == cpu
    gpus = [(name, options["device_id"]) for name, options in asked[:-1]]
    assert gpus == ([] if gpu is None else [("CUDAExecutionProvider", gpu)])


def test_face_remove_swaps_restores_and_audits(cli, face_models, data):
    shared = shared_folder(data)
    (face_models / YUNET.name).symlink_to(shared / YUNET)
    (face_models / "synthetic-faces").mkdir()
    # Just enough for a manifold, which takes a while to build.
    for face in sorted((shared / SYNTHETIC_FACES).glob("*.jpg"))[:70]:
        (face_models / "synthetic-faces" / face.name).symlink_to(face)
    run = cli(
        *("face", "remove", SAMPLE, "-o", "out.png", "--report", "report.json", "--seed=1"),
        *("--use=face-swapper=inswapper", "--use=face-embedder=sface"),
        *("--offline", "--accept-licence", "--device=cpu"),
        *("--use=body-embedder=fake", "--use=age-judge=fake"),
        fakes=False,
    )
    assert run.exit_code == 0, run.output
    (result,) = privkit.Report.load("report.json").results
    assert [person.treated_by for person in result.people] == [["face"]]
    assert {"inswapper", "gfpgan"} <= {each.name for each in result.backends if each.made_output}
    (recognition,) = (check for check in result.checks if check.check == "unrecognized")
    assert (recognition.backend, recognition.limit, recognition.passed) == ("sface", 0.363, True)
    assert (
        "Your files of model 'inswapper' are not its maker's own, so results may differ."
        in result.notices
    )

    saved = read("out.png")
    is_changed = (saved != PHOTO).any(axis=2)
    assert is_changed[SAMPLE_FACE.box.slices].all()
    is_changed[SAMPLE_FACE.box.grown(60).slices] = False
    assert not is_changed.any()
    # The restorer's spots.
    spots = white_spots(saved[SAMPLE_FACE.box.slices]) + SAMPLE_FACE.box[:2]
    assert all(np.linalg.norm(spots - point, axis=1).min() < 8 for point in SAMPLE_FACE.landmarks)
