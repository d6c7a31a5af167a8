"""These backends and their models. Listing them must not import any library that runs them."""

from pathlib import Path

from privkit import FACE_EMBEDDER, FACE_FINDER, Backend, Model, ModelFile, Setup
from privkit_face.roles import FACE_RESTORER, FACE_SWAPPER

_INSIGHTFACE_RELEASE = "https://github.com/deepinsight/insightface/releases/download/model-zoo"
_INSIGHTFACE_TERMS = "InsightFace (non-commercial research only)"

SFACE = Model(
    "sface",
    (
        ModelFile(
            "face_recognition_sface_2021dec.onnx",
            "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
            38_696_353,
        ),
    ),
    licence="Apache-2.0",
    repo="opencv/face_recognition_sface",
)

_DET_10G = ModelFile(
    "det_10g.onnx",
    "5838f7fe053675b1c7a08b633df49e7af5495cee0493c7dcf6697200b85b5b91",
    16_923_827,
    url=f"{_INSIGHTFACE_RELEASE}/buffalo_l.zip",
    zipped=True,
)
_W600K_R50 = ModelFile(
    "w600k_r50.onnx",
    "4c06341c33c2ca1f86781dab0e829f88ad5b64be9fba56e56bc9ebdefc619e43",
    174_383_860,
    url=f"{_INSIGHTFACE_RELEASE}/buffalo_l.zip",
    zipped=True,
)
BUFFALO_L = Model("buffalo_l", (_DET_10G, _W600K_R50), licence=_INSIGHTFACE_TERMS, restricted=True)

INSWAPPER = Model(
    "inswapper",
    (
        ModelFile(
            "inswapper_128.onnx",
            "e4a3f08c753cb72d04e10aa0f7dbe3deebbf39567d4ead6dce08e98aa49e16af",
            554_253_681,
            url=f"{_INSIGHTFACE_RELEASE}/inswapper_128.onnx",
        ),
    ),
    licence=_INSIGHTFACE_TERMS,
    restricted=True,
)

GFPGAN = Model(
    "gfpgan",
    (
        ModelFile(
            "GFPGANv1.4.pth",
            "e2cd4703ab14f4d01fd1383a8a8b266f9a5833dacee8e6a79d3bf21a1b6be5ad",
            348_632_874,
            url="https://github.com/TencentARC/GFPGAN/releases/download/v1.3.0/GFPGANv1.4.pth",
        ),
    ),
    licence="Apache-2.0 with non-commercial parts",
    restricted=True,
)


def _only_file(model: Model, setup: Setup) -> Path:
    return setup.folders[model.name] / model.files[0].name


def _load_sface(setup: Setup) -> object:
    from privkit_face.published.embedders import SFace

    return SFace(_only_file(SFACE, setup), setup)


def _load_scrfd(setup: Setup) -> object:
    from privkit_face.published.scrfd import Scrfd
    from privkit_face.search.finder import FaceSearch
    from privkit_face.search.finds import Finds

    detector = Scrfd(setup.folders[BUFFALO_L.name] / _DET_10G.name, setup)
    return FaceSearch(
        lambda *asked: Finds.of(detector.look(*asked)),
        doubtful=detector.doubtful,
        sure=detector.sure,
    )


def _load_arcface(setup: Setup) -> object:
    from privkit_face.published.embedders import ArcFace

    return ArcFace(setup.folders[BUFFALO_L.name] / _W600K_R50.name, setup)


def _load_inswapper(setup: Setup) -> object:
    from privkit_face.published.inswapper import InSwapper

    recognizer = setup.folders[BUFFALO_L.name] / _W600K_R50.name
    return InSwapper(_only_file(INSWAPPER, setup), recognizer, setup)


def _load_gfpgan(setup: Setup) -> object:
    from privkit_face.published.gfpgan import Gfpgan

    return Gfpgan(_only_file(GFPGAN, setup), setup)


def _load_unrestored(setup: Setup) -> object:
    from privkit_face.published.unrestored import Unrestored

    return Unrestored()


BACKENDS = (
    Backend(
        "sface", roles=(FACE_EMBEDDER,), load=_load_sface, models=(SFACE,), summary="OpenCV's SFace"
    ),
    Backend(
        "scrfd",
        roles=(FACE_FINDER,),
        load=_load_scrfd,
        models=(BUFFALO_L,),
        summary="insightface's SCRFD-10G",
    ),
    Backend(
        "arcface",
        roles=(FACE_EMBEDDER,),
        load=_load_arcface,
        models=(BUFFALO_L,),
        summary="insightface's ArcFace with ResNet-50",
    ),
    Backend(
        "inswapper",
        roles=(FACE_SWAPPER,),
        load=_load_inswapper,
        models=(INSWAPPER, BUFFALO_L),
        summary="InSwapper-128, as in the paper",
    ),
    Backend(
        "gfpgan",
        roles=(FACE_RESTORER,),
        load=_load_gfpgan,
        models=(GFPGAN,),
        packages=("spandrel",),
        extra="paper",
        summary="GFPGAN 1.4, as in the paper; needs the extra 'paper'",
    ),
    Backend(
        "unrestored",
        roles=(FACE_RESTORER,),
        load=_load_unrestored,
        summary="Leaves a swapped face as blurred as it is; needs no weights",
    ),
)
