"""OpenGait's networks in the roles' terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from torch import Tensor
from torch.nn import functional

from privkit import ModelError, Setup
from privkit_gait.published.networks import Network, SwinGait
from privkit_gait.published.runner import Runner
from privkit_gait.silhouettes.alignment import HEIGHT, WIDTH

SCOLIOSIS_CLASSES = ("negative", "neutral", "positive")

# ScoNet's training multiplies the cosines by this before its softmax.
_LOGIT_SCALE = 16
# With fewer classes, a network has learnt conditions and not people. As a judge it would flatter.
_FEWEST_PEOPLE = 10
_GAIT3D_PEOPLE = 3000


class Settings(BaseModel):
    """What a checkpoint does not say, from FILE:KEY=VALUE."""

    model_config = ConfigDict(extra="forbid")

    classes: str | None = None
    """Their names in the network's order, joined by '+'."""
    threshold: float | None = Field(default=None, gt=-1, lt=1)
    width: Annotated[Literal[44, 64], BeforeValidator(int)] | None = None


@dataclass(frozen=True, eq=False)
class OpenGaitRecognizer:
    runner: Runner
    threshold: float | None = None

    def embed(self, walks: Tensor) -> Tensor:
        """The product of two is the mean of their parts' cosines, as in OpenGait."""
        parts = functional.normalize(self.runner.embeddings(walks), dim=1)
        return functional.normalize(parts.flatten(1)).cpu()


@dataclass(frozen=True, eq=False)
class OpenGaitClassifier:
    runner: Runner
    classes: Sequence[str]

    def logits(self, walks: Tensor) -> Tensor:
        cosines = self.runner.network.cosines(self.runner.embeddings(walks))
        return _LOGIT_SCALE * cosines.mean(dim=2).cpu()


def backend_for(
    network: Network, path: Path, settings: Settings, setup: Setup
) -> OpenGaitRecognizer | OpenGaitClassifier:
    # Of OpenGait's configurations, only this one leaves the frames uncropped.
    is_uncropped = isinstance(network, SwinGait) and network.class_count == _GAIT3D_PEOPLE
    runner = Runner(network, settings.width or (HEIGHT if is_uncropped else WIDTH), setup)
    if settings.classes is None and network.class_count >= _FEWEST_PEOPLE:
        return OpenGaitRecognizer(runner, settings.threshold)
    if isinstance(network, SwinGait):
        raise ModelError(f"{path} is a SwinGait, which privkit runs only as a recognizer.")
    if settings.threshold is not None:
        raise ModelError(f"{path} is a classifier, so it takes no threshold.")
    return OpenGaitClassifier(runner, _class_names(settings.classes, network.class_count, path))


def _class_names(given: str | None, count: int, path: Path) -> Sequence[str]:
    if given is None:
        is_sconet = count == len(SCOLIOSIS_CLASSES)
        return SCOLIOSIS_CLASSES if is_sconet else tuple(map(str, range(count)))
    names = tuple(name.strip() for name in given.split("+"))
    if not (all(names) and len(names) == len(set(names)) == count):
        raise ModelError(
            f"{path} has {count} classes, so give as many different names, joined by '+', "
            f"not '{given}'."
        )
    return names
