"""The models and backends that outline people and read their pose. They load lazily."""

from privkit import (
    FACE_MESHER,
    HAND_FINDER,
    LANDMARKER,
    PERSON_SEGMENTER,
    VIDEO_SEGMENTER,
    Backend,
    Model,
    ModelFile,
    Setup,
)


def _from_mediapipe(name: str, generation: int, sha256: str, size: int) -> ModelFile:
    url = f"https://storage.googleapis.com/mediapipe-assets/{name}?generation={generation}"
    return ModelFile(name, sha256, size, url=url)


_POSE_FILE = _from_mediapipe(
    "pose_landmark_full.tflite",
    1661875894245786,
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    6_440_512,
)
_MESH_FILE = _from_mediapipe(
    "face_landmark.tflite",
    1676316347980492,
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    1_242_398,
)
_PALM_FILE = _from_mediapipe(
    "palm_detection_full.tflite",
    1662745358034050,
    "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    2_339_846,
)
_HAND_FILE = _from_mediapipe(
    "hand_landmark_full.tflite",
    1661875760968579,
    "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    5_478_917,
)
POSE = Model("blazepose-full", (_POSE_FILE,), licence="Apache-2.0")
MESH = Model("facemesh", (_MESH_FILE,), licence="Apache-2.0")
PALMS = Model("blazepalm-full", (_PALM_FILE,), licence="Apache-2.0")
HANDS = Model("blazehand-full", (_HAND_FILE,), licence="Apache-2.0")

SAM2 = Model(
    "sam2-hiera-tiny",
    (
        ModelFile(
            "config.json", "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce", 5695
        ),
        ModelFile(
            "model.safetensors",
            "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
            155_908_064,
        ),
    ),
    licence="Apache-2.0",
    repo="facebook/sam2.1-hiera-tiny",
    revision="de431c4043854a71d8101e17995dfe596bf101a5",
)


def _load_sam2(setup: Setup) -> object:
    from privkit_people.sam2 import Sam2

    return Sam2(setup.folders[SAM2.name], setup)


def _load_blazepose(setup: Setup) -> object:
    from privkit_people.blazepose import BlazePose

    return BlazePose(setup.folders[POSE.name] / _POSE_FILE.name)


def _load_face_mesh(setup: Setup) -> object:
    from privkit_people.face_mesh import FaceMeshNetwork

    return FaceMeshNetwork(setup.folders[MESH.name] / _MESH_FILE.name)


def _load_blazehand(setup: Setup) -> object:
    from privkit_people.blazehand import BlazeHand

    return BlazeHand(*(setup.folders[each.name] / each.files[0].name for each in (PALMS, HANDS)))


BACKENDS = (
    Backend(
        "sam2",
        roles=(PERSON_SEGMENTER,),
        load=_load_sam2,
        models=(SAM2,),
        summary="Segment Anything 2.1, tiny",
    ),
    Backend(
        "blazepose",
        roles=(LANDMARKER, VIDEO_SEGMENTER, PERSON_SEGMENTER),
        load=_load_blazepose,
        models=(POSE,),
        summary="MediaPipe's pose model: joints, and quick outlines",
    ),
    Backend(
        "facemesh",
        roles=(FACE_MESHER,),
        load=_load_face_mesh,
        models=(MESH,),
        summary="MediaPipe's face mesh: 468 points on a face",
    ),
    Backend(
        "blazehand",
        roles=(HAND_FINDER,),
        load=_load_blazehand,
        models=(PALMS, HANDS),
        summary="MediaPipe's hand models: 21 joints on each hand",
    ),
)
