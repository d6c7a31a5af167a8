"""A small classifier of gait conditions."""

from torch import Tensor, nn

from privkit_gait.networks.recognizers import EMBEDDING_SIZE, Motion


class Clinic(nn.Module):
    """A recognizer's body under a linear head."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.body = Motion()
        self.head = nn.Linear(EMBEDDING_SIZE, outputs)

    def forward(self, walks: Tensor) -> Tensor:
        return self.head(self.body.strips(walks).flatten(1)).float()  # type: ignore[no-any-return]
