"""This plugin's models and backends. Listing them must not import OpenCV."""

from privkit import DETECTOR, FACE_EMBEDDER, FACE_FINDER, Backend, Model, ModelFile, Setup
from privkit_face.manifold import sfhq
from privkit_face.published import catalogue as published
from privkit_face.roles import BLEND, FACE_SWAPPER

YUNET = Model(
    "yunet",
    (
        ModelFile(
            "face_detection_yunet_2023mar.onnx",
            "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
            232_589,
        ),
    ),
    licence="MIT",
    repo="opencv/face_detection_yunet",
)
DLIB = Model(
    "dlib",
    (
        ModelFile(
            "dlib_face_recognition_resnet_model_v1.dat",
            "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
            22_466_066,
        ),
        ModelFile(
            "shape_predictor_5_face_landmarks.dat",
            "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
            9_150_489,
        ),
    ),
    licence="CC0-1.0",
)


def _load_yunet(setup: Setup) -> object:
    from privkit_face.search.finder import FaceSearch
    from privkit_face.yunet import YuNet

    detector = YuNet(setup.folders[YUNET.name] / YUNET.files[0].name)
    return FaceSearch(
        detector.look,
        doubtful=detector.doubtful,
        sure=detector.sure,
        video_threads=detector.video_threads,
    )


def _load_yunet_detector(setup: Setup) -> object:
    from privkit_face.yunet_detector import YuNetDetector

    return YuNetDetector(setup.folders[YUNET.name] / YUNET.files[0].name, setup)


def _load_dlib(setup: Setup) -> object:
    from privkit_face.dlib_embedder import DlibEmbedder

    return DlibEmbedder(*(setup.folders[DLIB.name] / file.name for file in DLIB.files))


def _load_blend(setup: Setup) -> object:
    from privkit_face.blend.swapper import Blend

    return Blend()


BACKENDS = (
    Backend("yunet", roles=(FACE_FINDER,), load=_load_yunet, models=(YUNET,), summary="YuNet"),
    Backend(
        "yunet-detector",
        roles=(DETECTOR,),
        load=_load_yunet_detector,
        models=(YUNET,),
        summary="YuNet, as a face detector for the cloak to attack",
    ),
    Backend(
        "dlib",
        roles=(FACE_EMBEDDER,),
        load=_load_dlib,
        models=(DLIB,),
        packages=("dlib",),
        extra="dlib",
        summary="dlib's recognizer, from a folder; needs the extra 'dlib'",
    ),
    Backend(
        BLEND,
        roles=(FACE_SWAPPER,),
        load=_load_blend,
        summary="Gives a synthetic face the pose, expression and light of the old one",
    ),
    sfhq.BACKEND,
    *published.BACKENDS,
)
