"""`privkit review`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import privkit


def _flag(name: str, help_text: str) -> Any:
    return typer.Option(name, help=help_text)


def _valued(names: str, metavar: str, help_text: str, **limits: Any) -> Any:
    return typer.Option(
        *names.split(), metavar=metavar, help=help_text, show_default=False, **limits
    )


def review(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT", help="Files, or folders of them.", readable=False),
    ],
    plan: Annotated[
        Path | None,
        _valued(
            "--plan",
            "FILE.json",
            "Where choices are saved, and read from. Default: NAME.plan.json beside one input, "
            "or review.plan.json for several.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        _valued(
            "--output -o",
            "PATH",
            "A file, whose suffix picks the format, or a folder. "
            "Default: NAME.protected.EXT beside the input.",
        ),
    ] = None,
    report: Annotated[
        Path | None, _valued("--report", "FILE", "On quitting, save a report as .html or .json.")
    ] = None,
    port: Annotated[
        int, _valued("--port", "N", "Use this port if it is free.", min=0, max=65535)
    ] = 0,
    no_browser: Annotated[bool, _flag("--no-browser", "Only print the page's address.")] = False,
    use: Annotated[
        list[str] | None, _valued("--use", "ROLE=BACKEND", "Pick a backend; see 'privkit plugins'.")
    ] = None,
    set_: Annotated[
        list[str] | None, _valued("--set", "PROTECTOR.OPTION=VALUE", "Set a protector's option.")
    ] = None,
    preset: Annotated[
        str | None, _valued("--preset", "paper", "Use the papers' own models and settings.")
    ] = None,
    look_every: Annotated[
        int | None,
        _valued("--look-every", "N", "Search every Nth frame of a video.", min=1),
    ] = None,
    keep_audio: Annotated[
        bool, _flag("--keep-audio", "Copy a video's sound. Voices identify people.")
    ] = False,
    keep_credit: Annotated[
        bool, _flag("--keep-credit", "Keep the creator, the copyright and the credit line.")
    ] = False,
    keep_caption: Annotated[
        bool, _flag("--keep-caption", "Keep the caption, which may name people.")
    ] = False,
    mark_altered: Annotated[
        bool, _flag("--mark-altered", "Tag the output as altered, in the way that IPTC defines.")
    ] = False,
    sign_with: Annotated[
        Path | None,
        _valued("--sign-with", "KEY.pem", "Add a C2PA manifest that says the output is altered."),
    ] = None,
    allow_empty: Annotated[
        bool, _flag("--allow-empty", "Write inputs in which nobody was found.")
    ] = False,
    accept_licence: Annotated[
        bool, _flag("--accept-licence", "Agree to the terms of the models that this uses.")
    ] = False,
    force: Annotated[
        bool, _flag("--force", "Overwrite files that are not privkit's earlier outputs.")
    ] = False,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")
    ] = "auto",
    offline: Annotated[bool, _flag("--offline", "Never download a model.")] = False,
) -> None:
    """Choose for each person by clicking, on a local page.

    Choices are saved as you make them, in a plan that 'privkit apply --plan' takes too.
    """
    from privkit_review.engine import Engine
    from privkit_review.launch import launch

    engine = Engine(
        models={
            "use": privkit.parse_use(use),
            "preset": preset,
            "look_every": look_every,
            "accept_licence": accept_licence,
            "device": device,
            "offline": offline,
        },
        options=privkit.parse_set(set_),
        saving={
            "keep_audio": keep_audio,
            "keep_credit": keep_credit,
            "keep_caption": keep_caption,
            "mark_altered": mark_altered,
            "sign_with": sign_with,
        },
        allow_empty=allow_empty,
        force=force,
    )
    raise typer.Exit(
        launch(inputs, output, plan, engine, port=port, opens_browser=not no_browser, report=report)
    )
