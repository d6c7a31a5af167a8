"""The models and backends that outline people and read their pose. They load lazily."""

from privkit import (
    FACE_MESHER,
    LANDMARKER,
    PERSON_SEGMENTER,
    VIDEO_SEGMENTER,
    Backend,
    Model,
    ModelFile,
    Setup,
)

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

_MESH_FILE = "face_landmark.tflite"
MESH = Model(
    "facemesh",
    (
        ModelFile(
            _MESH_FILE,
            "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
            1_242_398,
            url=f"https://storage.googleapis.com/mediapipe-assets/{_MESH_FILE}"
            "?generation=1676316347980492",
        ),
    ),
    licence="Apache-2.0",
)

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

    return BlazePose(setup.folders[POSE.name] / _POSE_FILE)


def _load_face_mesh(setup: Setup) -> object:
    from privkit_people.face_mesh import FaceMeshNetwork

    return FaceMeshNetwork(setup.folders[MESH.name] / _MESH_FILE)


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
)
