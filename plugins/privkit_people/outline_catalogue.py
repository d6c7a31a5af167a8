"""The models and backends that outline people. Listing them must not import torch."""

from privkit import LANDMARKER, PERSON_SEGMENTER, VIDEO_SEGMENTER, Backend, Model, ModelFile, Setup

_POSE_FILE = "pose_landmark_full.tflite"
POSE = Model(
    "blazepose-full",
    (
        ModelFile(
            _POSE_FILE,
            "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
            6_440_512,
            url=f"https://storage.googleapis.com/mediapipe-assets/{_POSE_FILE}"
            "?generation=1661875894245786",
        ),
    ),
    licence="Apache-2.0",
)


def _load_blazepose(setup: Setup) -> object:
    from privkit_people.blazepose import BlazePose

    return BlazePose(setup.folders[POSE.name] / _POSE_FILE)


BACKENDS = (
    Backend(
        "blazepose",
        roles=(LANDMARKER, VIDEO_SEGMENTER, PERSON_SEGMENTER),
        load=_load_blazepose,
        models=(POSE,),
        summary="MediaPipe's pose model: joints, and quick outlines",
    ),
)
