"""This plugin's models and backends. Listing them must not import torch."""

from functools import partial

from privkit import (
    BODY_EMBEDDER,
    CLOAK_JUDGE,
    DETECTOR,
    PERSON_FINDER,
    PERSON_SEGMENTER,
    VIDEO_FINDER,
    Backend,
    Model,
    ModelFile,
    Setup,
)

DETR = Model(
    "detr-resnet-50",
    (
        ModelFile(
            "config.json", "e7bcf3992363f27717a863f14b193140ad2e41d4338ee012730e58a92cae17e6", 4592
        ),
        ModelFile(
            "preprocessor_config.json",
            "0673fea2a6d3cf92cdbab3c7426c0ecdf8a4729a2a4d5199033dcd66a2b8759b",
            290,
        ),
        ModelFile(
            "model.safetensors",
            "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
            166_587_896,
        ),
    ),
    licence="Apache-2.0",
    repo="facebook/detr-resnet-50",
    revision="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
)

SAM = Model(
    "sam-vit-base",
    (
        ModelFile(
            "config.json", "5ebd0d8643b486f3a716bf17c2a15531eb818b2b96ff0c6c5dcc88fa015161af", 6566
        ),
        ModelFile(
            "model.safetensors",
            "892c410e496344e527255ccdcb2cb7244a609acb5389c7c4fdba1288f861c579",
            374_979_480,
        ),
    ),
    licence="Apache-2.0",
    repo="facebook/sam-vit-base",
    revision="70c1a07f894ebb5b307fd9eaaee97b9dfc16068f",
)

DINOV2 = Model(
    "dinov2-small",
    (
        ModelFile(
            "config.json", "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d", 547
        ),
        ModelFile(
            "model.safetensors",
            "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            88_249_960,
        ),
    ),
    licence="Apache-2.0",
    repo="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
)

FASTESTDET = Model(
    "fastestdet",
    (
        ModelFile(
            "FastestDet.onnx",
            "31cb14c017fce347cb4c846ec62fdf00d76bb3beecdf4be21e7116ac67feb880",
            998_169,
            url="https://raw.githubusercontent.com/dog-qiuqiu/FastestDet/main"
            "/example/onnx-runtime/FastestDet.onnx",
        ),
    ),
    licence="BSD-3-Clause",
)

_YOLOX_RELEASE = "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0"
_YOLOX_FILES = {
    "nano": ("c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d", 3_659_407),
    "tiny": ("427cc366d34e27ff7a03e2899b5e3671425c262ea2291f88bb942bc1cc70b0f7", 20_219_662),
    "s": ("c5c2d13e59ae883e6af3b45daea64af4833a4951c92d116ec270d9ddbe998063", 35_858_002),
}

_YOLO_RELEASE = "https://github.com/ultralytics/assets/releases/download/v8.4.0"
_YOLO_NAMES = (
    "yolov3u",
    "yolov3-tinyu",
    *(f"{family}{size}" for family in ("yolov8", "yolo11") for size in "nsmlx"),
    *(f"yolov8{size}-seg" for size in "nsmlx"),
)


def _load_detr(setup: Setup) -> object:
    from privkit_people.detr import shared_detr

    return shared_detr(setup.folders[DETR.name], setup.device, setup.fast_dtype)


def _load_paired(yolox: Model, setup: Setup) -> object:
    from privkit_people.detr import shared_detr
    from privkit_people.paired import PairedFinder
    from privkit_people.yolox import Yolox

    return PairedFinder(
        shared_detr(setup.folders[DETR.name], setup.device, setup.fast_dtype),
        Yolox(setup.folders[yolox.name] / yolox.files[0].name),
    )


def _load_sam(setup: Setup) -> object:
    from privkit_people.sam import Sam

    return Sam(setup.folders[SAM.name], setup)


def _load_dinov2(setup: Setup) -> object:
    from privkit_people.dinov2 import Dinov2

    return Dinov2(setup.folders[DINOV2.name], setup)


def _load_yolox(model: Model, setup: Setup) -> object:
    from privkit_people.yolox import Yolox

    return Yolox(setup.folders[model.name] / model.files[0].name, setup)


def _load_fastestdet(setup: Setup) -> object:
    from privkit_people.fastestdet import FastestDet

    return FastestDet(setup.folders[FASTESTDET.name] / FASTESTDET.files[0].name)


def _yolox(size: str) -> Backend:
    file = f"yolox_{size}.onnx"
    weights = ModelFile(file, *_YOLOX_FILES[size], url=f"{_YOLOX_RELEASE}/{file}")
    model = Model(f"yolox-{size}", (weights,), licence="Apache-2.0")
    return Backend(
        model.name,
        roles=(PERSON_FINDER, VIDEO_FINDER, DETECTOR),
        load=partial(_load_yolox, model),
        models=(model,),
        summary=f"Megvii's YOLOX-{size}",
    )


def _paired(yolox: Model) -> Backend:
    return Backend(
        "detr-yolox",
        roles=(PERSON_FINDER,),
        load=partial(_load_paired, yolox),
        models=(yolox, DETR),
        summary="DETR, with YOLOX-nano to tell it where to look",
    )


def _load_yolo(name: str, setup: Setup) -> object:
    from privkit_people.yolo import Yolo
    from privkit_people.yolo_seg import YoloSeg

    kind = YoloSeg if name.endswith("-seg") else Yolo
    return kind(setup.folders[name] / f"{name}.pt", setup)


def _yolo(name: str) -> Backend:
    weights = ModelFile(f"{name}.pt", url=f"{_YOLO_RELEASE}/{name}.pt")
    return Backend(
        name,
        roles=(PERSON_FINDER, PERSON_SEGMENTER) if name.endswith("-seg") else (DETECTOR,),
        load=partial(_load_yolo, name),
        models=(Model(name, (weights,), licence="AGPL-3.0", restricted=True),),
        packages=("ultralytics",),
        extra="paper",
        summary="ultralytics' YOLO; needs the extra 'paper'",
    )


BACKENDS = (
    Backend(
        "detr",
        roles=(PERSON_FINDER, DETECTOR),
        load=_load_detr,
        models=(DETR,),
        summary="DETR with ResNet-50",
    ),
    Backend(
        "sam",
        roles=(PERSON_SEGMENTER,),
        load=_load_sam,
        models=(SAM,),
        summary="Segment Anything, ViT-B",
    ),
    Backend(
        "dinov2",
        roles=(BODY_EMBEDDER,),
        load=_load_dinov2,
        models=(DINOV2,),
        summary="DINOv2, ViT-S",
    ),
    Backend(
        FASTESTDET.name,
        roles=(DETECTOR, CLOAK_JUDGE),
        load=_load_fastestdet,
        models=(FASTESTDET,),
        summary="FastestDet, a very small detector",
    ),
    *map(_yolox, _YOLOX_FILES),
    _paired(*_yolox("nano").models),
    *map(_yolo, _YOLO_NAMES),
)
