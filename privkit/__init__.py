"""Hide people in photos, videos and walks, each in the way they chose, and check the saved file.

The public API is `privkit.__all__` and `privkit.testing`. Names load on first use, which keeps
`privkit --help` quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from privkit._telemetry import switch_off_telemetry

switch_off_telemetry()

_EXPORTS = {
    "_cli.manifolds": ("manifold_command",),
    "_cli.parsing": ("parse_set", "parse_use"),
    "_cli.shared_options": ("Method", "method_command", "sequence_command"),
    "_cli.summary": ("show_report",),
    "_cli.terminal": ("progress_display",),
    "_engine.api": ("load_backends", "protect", "protect_array"),
    "_engine.comparison": ("audit",),
    "_engine.extraction": ("extract_silhouettes",),
    "_engine.listing": ("find_inputs", "list_protectors"),
    "_engine.manifold": ("Manifold",),
    "_engine.photo_folder": ("read_photos",),
    "_engine.survey": ("find_people",),
    "_media.find_sequences": ("find_sequences",),
    "_media.read_clip": ("read_clip",),
    "_media.sequence": ("read_sequence",),
    "_models.device": ("choose_device",),
    "_models.pretrained": ("load_pretrained",),
    "_plugins.hooks": ("hookimpl",),
    "_tracking.camera": ("CameraMotion",),
    "_types.backend": ("Backend", "Backends", "Model", "ModelFile", "Role", "Setup"),
    "_types.check": ("Check", "Evidence", "Measurement"),
    "_types.clip": ("Clip", "Frame", "Kind", "Pixels"),
    "_types.dataset": ("Dataset",),
    "_types.errors": ("ModelError", "PrivkitError", "UsageError"),
    "_types.geometry": ("Box", "Mask", "union_within"),
    "_types.person": ("Face", "Person", "Sighting"),
    "_types.plan": ("Plan", "PlannedInput", "PlannedPerson"),
    "_types.protector": ("FrameProtector", "Options", "Protector", "Stage", "Task"),
    "_types.report": ("Report", "Result", "Status"),
    "_types.settings": ("Progress",),
    "_types.roles": (
        "DETECTOR",
        "BODY_EMBEDDER",
        "FACE_EMBEDDER",
        "FACE_FINDER",
        "SAMPLE_FACE",
        "SILHOUETTE_ALIGNER",
        "FaceEmbedder",
        "FaceFinder",
        "INPAINTER",
        "PERSON_FINDER",
        "PERSON_SEGMENTER",
        "Detector",
        "Embedder",
        "Inpainter",
        "PersonFinder",
        "PersonSegmenter",
    ),
}

__all__ = [
    "BODY_EMBEDDER",
    "DETECTOR",
    "FACE_EMBEDDER",
    "FACE_FINDER",
    "INPAINTER",
    "PERSON_FINDER",
    "PERSON_SEGMENTER",
    "SAMPLE_FACE",
    "SILHOUETTE_ALIGNER",
    "Backend",
    "Backends",
    "Box",
    "CameraMotion",
    "Check",
    "Clip",
    "Dataset",
    "Detector",
    "Embedder",
    "Evidence",
    "Face",
    "FaceEmbedder",
    "FaceFinder",
    "Frame",
    "FrameProtector",
    "Inpainter",
    "Kind",
    "Manifold",
    "Mask",
    "Measurement",
    "Method",
    "Model",
    "ModelError",
    "ModelFile",
    "Options",
    "Person",
    "PersonFinder",
    "PersonSegmenter",
    "Pixels",
    "Plan",
    "PlannedInput",
    "PlannedPerson",
    "PrivkitError",
    "Progress",
    "Protector",
    "Report",
    "Result",
    "Role",
    "Setup",
    "Sighting",
    "Stage",
    "Status",
    "Task",
    "UsageError",
    "audit",
    "choose_device",
    "extract_silhouettes",
    "find_inputs",
    "find_people",
    "find_sequences",
    "hookimpl",
    "list_protectors",
    "load_backends",
    "load_pretrained",
    "manifold_command",
    "method_command",
    "parse_set",
    "parse_use",
    "progress_display",
    "protect",
    "protect_array",
    "read_clip",
    "read_photos",
    "read_sequence",
    "sequence_command",
    "show_report",
    "union_within",
]

if TYPE_CHECKING:
    from privkit._cli.manifolds import manifold_command
    from privkit._cli.parsing import parse_set, parse_use
    from privkit._cli.shared_options import Method, method_command, sequence_command
    from privkit._cli.summary import show_report
    from privkit._cli.terminal import progress_display
    from privkit._engine.api import load_backends, protect, protect_array
    from privkit._engine.comparison import audit
    from privkit._engine.extraction import extract_silhouettes
    from privkit._engine.listing import find_inputs, list_protectors
    from privkit._engine.manifold import Manifold
    from privkit._engine.photo_folder import read_photos
    from privkit._engine.survey import find_people
    from privkit._media.find_sequences import find_sequences
    from privkit._media.read_clip import read_clip
    from privkit._media.sequence import read_sequence
    from privkit._models.device import choose_device
    from privkit._models.pretrained import load_pretrained
    from privkit._plugins.hooks import hookimpl
    from privkit._tracking.camera import CameraMotion
    from privkit._types.backend import Backend, Backends, Model, ModelFile, Role, Setup
    from privkit._types.check import Check, Evidence, Measurement
    from privkit._types.clip import Clip, Frame, Kind, Pixels
    from privkit._types.dataset import Dataset
    from privkit._types.errors import ModelError, PrivkitError, UsageError
    from privkit._types.geometry import Box, Mask, union_within
    from privkit._types.person import Face, Person, Sighting
    from privkit._types.plan import Plan, PlannedInput, PlannedPerson
    from privkit._types.protector import FrameProtector, Options, Protector, Stage, Task
    from privkit._types.report import Report, Result, Status
    from privkit._types.roles import (
        BODY_EMBEDDER,
        DETECTOR,
        FACE_EMBEDDER,
        FACE_FINDER,
        INPAINTER,
        PERSON_FINDER,
        PERSON_SEGMENTER,
        SAMPLE_FACE,
        SILHOUETTE_ALIGNER,
        Detector,
        Embedder,
        FaceEmbedder,
        FaceFinder,
        Inpainter,
        PersonFinder,
        PersonSegmenter,
    )
    from privkit._types.settings import Progress
else:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(f"privkit.{module}"), name)
        raise AttributeError(f"module 'privkit' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
