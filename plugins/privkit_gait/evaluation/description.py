"""The settings that a result is labelled with."""

from importlib.metadata import version

import privkit
from privkit_gait.evaluation.request import Request
from privkit_gait.roles import PRIOR, SURROGATE


def settings_of(request: Request) -> dict[str, str]:
    """For whoever reads the result. With `protected`, privkit cannot know how it was made."""
    backends = privkit.load_backends(**request.settings)
    options = request.gait_options().model_dump(mode="json", exclude={"target"})
    is_aimed = request.target or request.target_subjects
    described = {
        "privkit": version("privkit"),
        "outputs": "judged as given" if request.protected else "made for this evaluation",
        "gallery": request.gallery or "every sequence",
        "targets": "real walks" if is_aimed else "synthetic walkers",
        "frames": request.frames or "all",
        "seed": request.seed,
        "classifier": request.classifier or "none",
        "prior": backends.name(PRIOR),
        "surrogates": ", ".join(backends.all(SURROGATE)),
        **{f"gait.{name}": value for name, value in options.items() if value not in (None, [])},
    }
    if request.protected:
        known = ("privkit", "outputs", "gallery", "seed", "classifier")
        own = {f"privkit's own runs: {k}": v for k, v in described.items() if k not in known}
        described = {key: described[key] for key in known} | (
            own if request.attackers or request.ablations else {}
        )
    return {key: str(value) for key, value in described.items()}
