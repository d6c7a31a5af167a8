"""A gait model's file: safetensors, with a card that says what it is and what it saw."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from privkit import ModelError
from privkit_gait.networks.classifier import Clinic
from privkit_gait.networks.prior import VideoPrior
from privkit_gait.networks.recognizers import GeiProjection, Motion, Pooled, Profile, Residual

_KEY = "privkit-gait-model"

ARCHITECTURES: dict[str, Callable[..., nn.Module]] = {
    "prior": VideoPrior,
    "residual": Residual,
    "pooled": Pooled,
    "motion": Motion,
    "profile": Profile,
    "gei": GeiProjection,
    "view": GeiProjection,
    "clinic": Clinic,
}


class Card(BaseModel):
    version: Literal[1] = 1
    architecture: Literal[
        "prior", "residual", "pooled", "motion", "profile", "gei", "view", "clinic"
    ]
    arguments: dict[str, int] = {}
    data: str
    seed: int
    steps: int
    threshold: float | None = None
    """For a recognizer, the similarity from which two walks count as one person's."""
    classes: list[str] = Field(default=[], exclude_if=lambda names: not names)
    """A classifier's, in order."""


def to_bytes(network: nn.Module, card: Card) -> bytes:
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    return save(tensors, metadata={_KEY: card.model_dump_json()})


def load(path: Path) -> tuple[nn.Module, Card]:
    try:
        with safe_open(path, "pt") as file:
            card = Card.model_validate_json((file.metadata() or {})[_KEY])
            network = ARCHITECTURES[card.architecture](**card.arguments)
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except ValidationError as error:
        raise ModelError(f"{path} was made by a later privkit. Upgrade privkit.") from error
    except (OSError, SafetensorError, KeyError, RuntimeError, TypeError) as error:
        cause = "is not a model made by 'privkit gait train'" if path.exists() else "does not exist"
        raise ModelError(f"{path} {cause}.") from error
    return network.eval(), card
