"""What users can set with --set gait.OPTION=VALUE."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from privkit import Options

Method = Literal["diffusion", "vae", "contour", "reenact"]
Strength = Literal["low", "medium", "high"]
Held = Literal[
    "lean",
    "trunk",
    "steps",
    "classifier",
    "cadence",
    "step-length",
    "asymmetry",
    "arm-swing",
    "height",
]

IOU_OF_STRENGTH = {"low": 0.93, "medium": 0.901, "high": 0.85}


class GaitOptions(Options):
    method: Method = "diffusion"
    """diffusion optimizes through the U-Net and the VAE, vae without the U-Net, contour neither.

    reenact, the default in a video, has a made-up body walk in their place.
    """
    recipe: Literal["clean", "paper"] = "clean"
    """clean adds a smooth change, a fixed IoU and tidying; paper is the paper's plain loop."""
    strength: Strength = "medium"
    """How far the shape may move: to an IoU of 0.93, 0.90 or 0.85 (clean only)."""
    target: Path | None = None
    """A consenting person's sequence to imitate, in place of a synthetic walker."""
    same_target_per_subject: bool = False
    """Give all sequences in a top-level folder the same walker."""
    impersonation: float = Field(default=1.0, ge=0)
    """The weight of the pull towards the target. 0 is obfuscation only."""
    obfuscation: float | None = Field(default=None, ge=0)
    """The weight of the push away from the source: 3, or 2 with scatter, or 0.5 with a target."""
    scatter: float | None = Field(default=None, ge=0)
    """The weight of a move in a random direction: 2 at high strength with one walker a subject."""
    iterations: int = Field(default=45, ge=1, le=10_000)
    """Steps of the optimizer for each stretch of the sequence."""
    learning_rate: float = Field(default=0.1, gt=0, le=10)
    """AdamW's, for the latent."""
    ddim_steps: int = Field(default=10, ge=3, le=1000)
    """The length of the whole DDIM schedule."""
    depth: int = Field(default=1, ge=1)
    """How many of those steps the inversion goes up."""

    hold: tuple[Held, ...] = ()
    """What to keep, joined by commas: lean, trunk, steps, classifier, cadence, step-length,
    asymmetry, arm-swing, height."""
    hold_weight: float = Field(default=1.0, gt=0, le=1000)
    """How firmly. What is held is not hidden."""
    hold_precision: float = Field(default=1.0, ge=0.1, le=20)
    """For reenact: 2 rounds each held measure twice as coarsely, which hides more."""

    @field_validator("hold", mode="before")
    @classmethod
    def _split(cls, given: object) -> object:
        if isinstance(given, str):
            return sorted(
                {"-".join(name.lower().replace("_", " ").split()) for name in given.split(",")}
                - {"", "none"}
            )
        return given

    def push(self, attempt: int) -> float:
        """Nobody needs to pass for a walker, so there the budget goes on leaving the source."""
        if self.obfuscation is not None:
            return self.obfuscation
        return 0.5 if self.target and not attempt else 2.0 if self.scattering(attempt) else 3.0

    def scattering(self, attempt: int) -> float:
        """The push alone moves a person the same way in every run, which an attacker can copy.

        A random move needs the room of high strength, and averaging cancels it unless all of a
        subject's walks share it.
        """
        if attempt or self.target or not self.impersonation:
            return 0
        if self.scatter is not None:
            return self.scatter
        return 2.0 if self.same_target_per_subject and self.strength == "high" else 0

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.impersonation == self.obfuscation == 0:
            raise ValueError("impersonation and obfuscation cannot both be 0")
        if self.depth > 0.4 * self.ddim_steps:
            raise ValueError("depth can be at most 0.4 times ddim_steps")
        if self.target and self.method == "reenact":
            raise ValueError("reenact draws a walker of its own, and takes no target")
        if self.target and (self.same_target_per_subject or not self.impersonation):
            raise ValueError(
                "a named target goes with neither obfuscation only nor one for each subject"
            )
        return self


PAPER_OPTIONS = {
    "recipe": "paper",
    "impersonation": 1.5,
    "obfuscation": 0.1,
    "iterations": 50,
    "learning_rate": 0.1,
    "ddim_steps": 20,
    "depth": 3,
}
