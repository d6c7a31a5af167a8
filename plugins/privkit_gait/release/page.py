"""The page that goes with a release, for an ethics board. It names nobody."""

from importlib.metadata import version
from importlib.resources import files

import jinja2

from privkit_gait.options import GaitOptions
from privkit_gait.release.attack import ENOUGH_SUBJECTS, Outcome

# docs/benchmarks.md has its method. A test holds the two together.
BENCHMARK = "the best attacker named 5.6% among 32 people, where chance is 3.1%"


def is_benchmarked(options: GaitOptions) -> bool:
    return options.method == "reenact" and not options.hold


def is_conclusive(outcome: Outcome | None) -> bool:
    return bool(outcome and outcome.subjects >= ENOUGH_SUBJECTS)


def headline(outcome: Outcome | None, options: GaitOptions) -> str:
    if outcome and is_conclusive(outcome):
        return (
            f"An attacker who owns privkit and holds clean walks of everyone did not clearly beat "
            f"chance. At best they named {outcome.best[1].share:.0%} among {outcome.subjects} "
            f"people, where one guess is right {1 / outcome.subjects:.0%} of the time."
        )
    too_few = (
        f"This cohort is too small to test. That takes {ENOUGH_SUBJECTS} people with two walks "
        f"each, and it has {outcome.subjects if outcome else 'fewer than 2'}."
    )
    if is_benchmarked(options):
        return (
            f"{too_few} The release rests on privkit's benchmark of the same settings, "
            f"in which {BENCHMARK}."
        )
    return f"{too_few} No benchmark supports these settings either, so people may be identifiable."


def page(
    outcome: Outcome | None,
    options: GaitOptions,
    subjects: int,
    walks: int,
    withheld: int,
    kept_names: list[str],
) -> str:
    template = files("privkit_gait.release").joinpath("page.html").read_text(encoding="utf-8")
    page: jinja2.Template = jinja2.Template(template, autoescape=True)
    return page.render(
        headline=headline(outcome, options),
        is_conclusive=is_conclusive(outcome),
        outcome=outcome,
        options=options,
        subjects=subjects,
        walks=walks,
        withheld=withheld,
        kept_names=kept_names,
        version=version("privkit"),
    )
