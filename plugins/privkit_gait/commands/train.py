"""`privkit gait train`."""

from pathlib import Path
from typing import Annotated

import typer

import privkit
from privkit_gait.commands.flags import Device


def train(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the models go.")
    ],
    models: Annotated[
        list[str] | None, typer.Argument(metavar="MODEL", help="Default: all that ship.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="TREE", help="Your sequences, a folder for each subject."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="0 made the shipped ones.")] = 0,
    scale: Annotated[
        float, typer.Option(min=0.001, max=1000, metavar="X", help="Train X times as long.")
    ] = 1,
    force: Annotated[bool, typer.Option("--force", help="Replace models that are there.")] = False,
    device: Device = "auto",
) -> None:
    """Train the gait models, on synthetic walkers or your own data.

    Run it again to resume. To use the models, set PRIVKIT_MODELS to the output folder.
    """
    from privkit_gait.catalogue.shipped import file_name
    from privkit_gait.training.corpus import walks_in
    from privkit_gait.training.loop import Run
    from privkit_gait.training.recipes import RECIPES, STAND_IN_CLASSIFIER, train_model

    # A user's data has no angles to learn views from.
    known = [name for name in RECIPES if not (data and name == "gait-view")]
    offered = known if data else [*known, STAND_IN_CLASSIFIER]
    for name in set(models or ()) - set(offered):
        raise privkit.UsageError(f"Cannot train {name!r}. Choose from {', '.join(offered)}.")
    hardware = privkit.choose_device(device)
    walks = list(walks_in(privkit.find_sequences(data))) if data else None
    if walks == []:
        raise privkit.PrivkitError(f"There are no silhouette sequences in {data}.")
    for path in (output / file_name(name) for name in models or known):
        if path.exists() and not force:
            _require_same_data(path, is_own=bool(data))
    output.mkdir(parents=True, exist_ok=True)
    with privkit.progress_display() as progress:
        for name in models or known:
            path, partial = output / file_name(name), output / f".{name}.partial"
            if path.exists() and not force:
                typer.echo(f"Kept {path}, which is there already. --force replaces it.", err=True)
                continue
            run = Run(seed, 0, *hardware, output / f".{name}.pt", progress)
            partial.write_bytes(train_model(name, walks, run, scale))
            partial.replace(path)
            for checkpoint in output.glob(f".{name}-*"):
                checkpoint.unlink()
            typer.echo(f"Saved {path}", err=True)
    if data:
        typer.echo("These models have seen your subjects. Guard them as you do the data.", err=True)


def _require_same_data(path: Path, *, is_own: bool) -> None:
    """A model that is kept must not pass for one of other data."""
    from privkit_gait.networks.files import load
    from privkit_gait.training.recipes import ON_WALKERS

    advice = "Name another folder, or add --force."
    try:
        _, card = load(path)
    except privkit.ModelError as error:
        raise privkit.UsageError(f"{error} {advice}") from error
    if (card.data != ON_WALKERS) != is_own:
        raise privkit.UsageError(f"{path} was trained on other data. {advice}")
