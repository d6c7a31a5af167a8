"""What an evaluation found. This is also its JSON form."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel

from privkit_gait.evaluation.rates import Rate

ByJudge: TypeAlias = dict[str, dict[str, Rate]]
"""For each judge, the share of the probes under each heading."""

_PLAIN_WORDS = {
    "(takes part)": "(not independent)",
    "not re-binarized": "with grey edges left in",
    "Rank-1": "Identified",
    "Impersonation": "Taken for the target",
    "Raggedness": "Jagged pixels in a frame",
    "Flicker": "Flickering pixels in a frame",
    "Specks": "Specks in a frame",
}


class Attack(BaseModel):
    attacker: str
    recognizer: str
    before: Rate
    """Rank-1 of the same attack on unprotected walks."""
    after: Rate


class Attacks(BaseModel):
    subjects: int
    views: list[str]
    iou: float
    own_iou: float
    """Of the gallery that the attacker protected."""
    published: Rate
    results: list[Attack]


class Evaluation(BaseModel):
    format: Literal["privkit-gait-evaluation"] = "privkit-gait-evaluation"
    version: Literal[1] = 1
    gallery_subjects: int
    """0 for data without identity labels."""
    published: Rate
    judges: ByJudge
    looks: dict[str, float]
    """Means over the probes."""
    changes: dict[str, float]
    """Medians over the probes."""
    settings: dict[str, str] = {}
    frechet: dict[str, float] = {}
    sequences: int = 0
    """How many the ranks are among."""
    ranks: dict[str, dict[str, list[int]]] = {}
    """For each judge and heading, every probe's rank, from 1."""
    classifier: dict[str, Rate] = {}
    attacks: Attacks | None = None
    ablations: dict[str, Evaluation] = {}
    strengths: dict[str, Evaluation] = {}
    warnings: list[str] = []

    def save(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def short_names(judges: Collection[str]) -> dict[str, str]:
    """For headings: without folders and suffix, as long as that still tells the judges apart."""
    short = [re.sub(r"^.*[/\\]|\.(safetensors|pt)\b", "", name) for name in judges]
    names = short if len(set(short)) == len(judges) else judges
    return dict(zip(judges, map(in_plain_words, names), strict=True))


def in_plain_words(key: str) -> str:
    """The keys of the JSON stay as they were released."""
    for term, words in _PLAIN_WORDS.items():
        key = key.replace(term, words)
    return key
