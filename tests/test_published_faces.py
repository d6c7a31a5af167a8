import hashlib
import io
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import onnxruntime
import pytest
import torch

import privkit
from privkit import FACE_FINDER, SAMPLE_FACE, Box, Face, Model, ModelError, ModelFile
from privkit._models.store import Store
from privkit.testing import installed
from privkit_face.published.catalogue import BACKENDS, BUFFALO_L, GFPGAN, INSWAPPER, SFACE
from privkit_face.published.embedders import SFace
from privkit_face.published.paste import paste_back
from privkit_face.published.scrfd import Scrfd
from privkit_face.roles import FACE_RESTORER, Identity
from tests import tiny_face_models as tiny
from tests.helpers import ROOT, SAMPLE, read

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
PHOTO = read(SAMPLE)
YUNET = Path("models/face_detection_yunet_2023mar.onnx")
SYNTHETIC_FACES = Path("data/synthetic-faces")
ROLES = {backend.name: backend.roles[0] for backend in BACKENDS}
FILES = {
    "sface": (SFACE, 0),
    "scrfd": (BUFFALO_L, 0),
    "arcface": (BUFFALO_L, 1),
    "inswapper": (INSWAPPER, 0),
    "gfpgan": (GFPGAN, 0),
}


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("face-models")
    tiny.save_face_models(folder)
    return folder


@pytest.fixture(autouse=True)
def _installed(stand_ins, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(stand_ins))
    with installed(*BACKENDS):
        yield


@pytest.fixture
def own_folder(stand_ins, tmp_path, monkeypatch):
    """Backends stay loaded for each model folder, so with this one they load afresh."""
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path / "models"))
    return shutil.copytree(stand_ins, tmp_path / "models")


def backends(**settings):
    return privkit.load_backends(**{"offline": True, "accept_licence": True, **settings})


def load(name):
    return backends(use={ROLES[name].name: name}, device="cpu").get(ROLES[name])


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
        "print(len(BACKENDS), *{'torch', 'cv2', 'onnxruntime', 'insightface'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.split() == ["6"], run.stderr


@pytest.mark.parametrize("name", ["scrfd", "arcface", "inswapper", "gfpgan"])
def test_non_commercial_weights_wait_for_acceptance(own_folder, name):
    with pytest.raises(ModelError, match=r"non-commercial.*--accept-licence"):
        backends(use={ROLES[name].name: name}, accept_licence=False).get(ROLES[name])


@pytest.mark.filterwarnings("error")
def test_insightface_prints_nothing_and_leaves_no_files(own_folder, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    load("scrfd").find_faces(filled(RED, 50, 70))
    for name in ("arcface", "inswapper"):
        ROLES[name].probe(load(name), PHOTO)
    assert tuple(capfd.readouterr()) == ("", "")
    assert list(tmp_path.iterdir()) == [own_folder]


@pytest.mark.parametrize(("name", "size", "spread"), [("sface", 128, 128), ("arcface", 512, 127.5)])
def test_an_embedder_sees_the_aligned_rgb_crop_in_its_range(name, size, spread):
    crop = patches(112, 112)
    scene = patches(400, 320, seed=1)
    scene[100:324, 40:264] = np.rot90(crop, -1).repeat(2, axis=0).repeat(2, axis=1)
    face = face_on(placed(TEMPLATE, zoom=2, degrees=90, at=(262.5, 100.5)))
    embedding = load(name).embed_face(scene, face)
    assert embedding.dtype == np.float32
    assert embedding == pytest.approx(embedding_of((crop - 127.5) / spread, size), abs=1e-5)


def test_sface_agrees_with_opencvs_own_recognizer(stand_ins):
    theirs = cv2.FaceRecognizerSF.create(str(tiny.weights_path(stand_ins, SFACE)), "")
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


@pytest.mark.parametrize("value", [0, np.nan])
def test_an_embedding_without_a_direction_is_an_error_and_not_a_stranger(own_folder, value):
    offset, projection = value * tiny.embedding_offset(512), value * tiny.projection(512)
    path = tiny.weights_path(own_folder, BUFFALO_L, 1)
    tiny.save_arcface(path, offset=offset, projection=projection)
    with pytest.raises(ModelError, match=r"w600k_r50\.onnx is not ArcFace: .* of length"):
        load("arcface").embed_face(PHOTO, SAMPLE_FACE)


@pytest.fixture
def look(stand_ins):
    return Scrfd(tiny.weights_path(stand_ins, BUFFALO_L), CPU).look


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


def test_inswapper_agrees_with_insightfaces_own_call(stand_ins, recwarn):
    from insightface.model_zoo import ArcFaceONNX
    from insightface.model_zoo.inswapper import INSwapper

    def theirs(kind, *file):
        path = str(tiny.weights_path(stand_ins, *file))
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


def test_without_gfpgan_faces_stay_unrestored_with_a_notice(own_folder):
    tiny.weights_path(own_folder, GFPGAN).unlink()
    chosen = backends()
    result = chosen.get(FACE_RESTORER).restore(PHOTO, SAMPLE_FACE)
    assert np.array_equal(result, PHOTO)
    assert not np.shares_memory(result, PHOTO)
    (notice,) = chosen.notices
    assert "unrestored stood in" in notice
    assert "GFPGANv1.4.pth" in notice


def refusal(name, folder):
    with pytest.raises(ModelError) as error:
        load(name)
    assert str(error.value).startswith(str(tiny.weights_path(folder, *FILES[name])))
    assert "\n" not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize("name", ["scrfd", "arcface", "inswapper", "gfpgan"])
def test_a_missing_extra_is_named(own_folder, monkeypatch, name):
    for module in {"insightface", "spandrel", *sys.modules}:
        if module.partition(".")[0] in ("insightface", "spandrel"):
            monkeypatch.setitem(sys.modules, module, None)
    assert refusal(name, own_folder).endswith("pip install '.[paper]'")
    assert load("sface").embed_face(PHOTO, SAMPLE_FACE).shape == (128,)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_file_is_refused(own_folder, capfd, name, share):
    path = tiny.weights_path(own_folder, *FILES[name])
    os.truncate(path, int(path.stat().st_size * share))
    message = refusal(name, own_folder)
    assert "cut short" in message
    assert "Replace it" in message
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.mark.parametrize(
    ("name", "other", "cause"),
    [
        ("sface", "arcface", "is not SFace: it gives 1x512, not 1x128"),
        ("arcface", "sface", "is not ArcFace: it gives 1x128, not 1x512"),
        ("arcface", "scrfd", "is not ArcFace: it does not run"),
        ("scrfd", "sface", "is not SCRFD: it takes 1x3x112x112"),
        ("inswapper", "scrfd", "it takes 1x3x?x?, not 1x3x128x128 + 1x512"),
        ("gfpgan", "sface", "not a PyTorch file"),
    ],
)
def test_another_models_file_is_refused(own_folder, name, other, cause):
    shutil.copy(*(tiny.weights_path(own_folder, *FILES[each]) for each in (other, name)))
    assert cause in refusal(name, own_folder)


def test_inswapper_without_its_emap_is_refused(own_folder):
    tiny.save_inswapper(tiny.weights_path(own_folder, INSWAPPER), emap=tiny.EMAP[0])
    assert "emap" in refusal("inswapper", own_folder)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize(
    ("checkpoint", "cause"),
    [
        (torch.zeros(1), "no weights under 'params_ema'"),
        ({"params_ema": torch.nn.Linear(2, 2).state_dict()}, "another architecture"),
        (
            {
                "params_ema": dict.fromkeys(
                    ["toRGB.0.weight", "stylegan_decoder.style_mlp.1.weight"], torch.zeros(1)
                )
            },
            "another version",
        ),
        ({"params_ema": MakesAFolder()}, "holds only weights"),
    ],
)
def test_another_checkpoint_is_refused_and_runs_no_code(own_folder, checkpoint, cause):
    torch.save(checkpoint, tiny.weights_path(own_folder, GFPGAN))
    assert cause in refusal("gfpgan", own_folder)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("offered", "device", "gpu"),
    [("CUDA", "cuda:1", 1), ("CUDA", "cpu", None), ("CoreML", "cuda", None)],
)
def test_cuda_is_used_only_if_offered_and_chosen(stand_ins, monkeypatch, offered, device, gpu):
    asked, real = [], onnxruntime.InferenceSession
    cpu = "CPUExecutionProvider"

    def on_the_cpu(path, options, providers):
        asked.extend(providers)
        return real(path, options, [cpu])

    available = [f"{offered}ExecutionProvider", cpu]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: available)
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_the_cpu)
    SFace(tiny.weights_path(stand_ins, SFACE), SimpleNamespace(device=torch.device(device)))
    assert asked[-1] == cpu
    gpus = [(name, options["device_id"]) for name, options in asked[:-1]]
    assert gpus == ([] if gpu is None else [("CUDAExecutionProvider", gpu)])


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not all((folder / inside).exists() for inside in (YUNET, SYNTHETIC_FACES)):
        pytest.skip(f"needs {YUNET} and {SYNTHETIC_FACES} in ../shared")
    return folder


def test_yunet_under_inswappers_name_is_refused(own_folder, shared):
    shutil.copy(shared / YUNET, tiny.weights_path(own_folder, INSWAPPER))
    assert "is not InSwapper-128: it takes 1x3x640x640" in refusal("inswapper", own_folder)


def test_face_remove_swaps_restores_and_audits(cli, stand_ins, shared):
    (stand_ins / YUNET.name).symlink_to(shared / YUNET)
    (stand_ins / "synthetic-faces").mkdir()
    # Just enough for a manifold, which takes a while to build.
    for face in sorted((shared / SYNTHETIC_FACES).glob("*.jpg"))[:70]:
        (stand_ins / "synthetic-faces" / face.name).symlink_to(face)
    run = cli(
        *("face", "remove", SAMPLE, "-o", "out.png", "--report", "report.json", "--seed=1"),
        *("--use=face-swapper=inswapper", "--use=face-embedder=sface"),
        *("--offline", "--accept-licence", "--device=cpu"),
        fakes=False,
    )
    assert run.exit_code == 0, run.output
    (result,) = privkit.Report.load("report.json").results
    assert [person.treated_by for person in result.people] == [["face"]]
    assert {"inswapper", "gfpgan"} <= {each.name for each in result.backends if each.made_output}
    (recognition,) = (check for check in result.checks if check.check == "unrecognized")
    assert (recognition.backend, recognition.limit, recognition.passed) == ("sface", 0.363, True)
    assert "The files of model 'inswapper' are not the published ones." in result.notices

    saved = read("out.png")
    is_changed = (saved != PHOTO).any(axis=2)
    assert is_changed[SAMPLE_FACE.box.slices].all()
    is_changed[SAMPLE_FACE.box.grown(60).slices] = False
    assert not is_changed.any()
    # The restorer's spots.
    spots = white_spots(saved[SAMPLE_FACE.box.slices]) + SAMPLE_FACE.box[:2]
    assert all(np.linalg.norm(spots - point, axis=1).min() < 8 for point in SAMPLE_FACE.landmarks)


MEMBERS = {"first.onnx": b"first" * 1000, "second.onnx": b"second" * 1000}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.fixture
def server():
    """Answers every request with `body`. Its `model` is two files in that archive."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(httpd.body)))
            self.end_headers()
            self.wfile.write(httpd.body)

        def log_message(self, *arguments):
            pass

    httpd = HTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{httpd.server_port}/pack.zip"
    files = (
        ModelFile(name, hashlib.sha256(member).hexdigest(), url=url, zipped=True)
        for name, member in MEMBERS.items()
    )
    httpd.requests, httpd.model = 0, Model("pack", tuple(files), licence="MIT")
    threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
    yield httpd
    httpd.shutdown()
    httpd.server_close()


def cached():
    paths = Path(os.environ["PRIVKIT_HOME"]).rglob("*")
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


@pytest.mark.parametrize("inside", ["", "pack/", "../"])
def test_an_archive_is_downloaded_once_and_only_the_models_files_stay(server, inside):
    members = {**MEMBERS, "unwanted.onnx": b"third"}
    server.body = zipped({inside + name: member for name, member in members.items()})
    stored = Store().fetch(server.model)
    assert stored.published
    assert Store().fetch(server.model) == stored
    assert cached() == MEMBERS
    assert server.requests == 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (zipped({**MEMBERS, "second.onnx": b"other"}), r"second\.onnx .* its published hash"),
        (zipped({"first.onnx": MEMBERS["first.onnx"]}), r"second\.onnx .* holds no file"),
        (zipped(MEMBERS)[:100], r"first\.onnx .* not a zip file"),
    ],
    ids=["wrong hash", "missing member", "cut short"],
)
def test_a_bad_archive_caches_nothing_and_can_be_tried_again(server, stand_ins, body, cause):
    server.body = body
    with pytest.raises(ModelError, match=cause) as error:
        Store().fetch(server.model)
    assert str(stand_ins / "pack") in str(error.value)
    assert cached() == {}
    server.body = zipped(MEMBERS)
    assert Store().fetch(server.model).published
