"""An evaluation as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from privkit_gait.evaluation.results import Attacks, Evaluation, in_plain_words, short_names

_VARIANT_RATES = ("Impersonation after", "Rank-1 after", "Source ranked first after")
_VARIANT_LOOKS = ("IoU", "PSNR", "SSIM", "Flicker after")


def markdown(found: Evaluation) -> Iterator[str]:
    yield from _summary(found)
    headings = next(iter(found.judges.values()))
    rows = (
        [in_plain_words(each), *(rates[each] for rates in found.judges.values())]
        for each in headings
    )
    yield from _table(["", *short_names(found.judges).values()], rows)
    if found.ranks:
        yield from _ranks(found)
    yield from _table(["Measure", "Value"], _measures(found))
    if found.classifier:
        yield from ("", "## The classifier")
        yield from _table(["", "Probes"], found.classifier.items())
    if found.attacks:
        yield from _attacks(found.attacks, short_names(found.judges))
    for title, variants in (("Ablations", found.ablations), ("Strengths", found.strengths)):
        if variants:
            yield from ("", f"## {title}")
            yield from _variants(variants)
    if found.settings:
        yield from ("", "## Settings")
        yield from _table(["Setting", "Value"], found.settings.items())


def _summary(found: Evaluation) -> Iterator[str]:
    if subjects := found.gallery_subjects:
        among = f"against a gallery of {subjects} subjects; chance is {1 / subjects:.1%}"
    else:
        among = f"among {found.sequences} sequences without identity labels"
    yield (
        f"{found.published.total} probes {among}. "
        "The likely range of a share is its 95% interval, by subject."
    )
    yield f"Saved: {found.published}. Withheld outputs are judged like the others."
    if found.attacks:
        best = max(found.attacks.results, key=lambda each: each.after.share)
        tool = short_names(found.judges).get(best.recognizer, best.recognizer)
        yield (
            f"\n**The strongest attacker that was tried names {best.after.share:.0%}**, among "
            f"{found.attacks.subjects} subjects: {best.attacker} ({plain(tool)})."
        )
    for warning in found.warnings:
        yield f"\n**Caution:** {plain(warning)}"


def _measures(found: Evaluation) -> Iterator[tuple[str, str]]:
    for heading, value in found.looks.items():
        yield f"{in_plain_words(heading)}, mean", f"{value:.3g}"
    for heading, value in found.changes.items():
        text = f"{value:.2f} degrees" if heading == "trunk lean" else f"{value:.1%}"
        yield f"Change in {heading}, median", text
    for heading, value in found.frechet.items():
        yield heading, f"{value:.3f}"


def _ranks(found: Evaluation) -> Iterator[str]:
    def cell(ranks: Sequence[int]) -> str:
        return f"{np.mean(ranks):.1f} / {np.median(ranks):g}"

    headings = next(iter(found.ranks.values()))
    rows = ([each, *(cell(own[each]) for own in found.ranks.values())] for each in headings)
    yield from _table(["Mean / median", *short_names(found.ranks).values()], rows)


def _attacks(attacks: Attacks, names: Mapping[str, str]) -> Iterator[str]:
    yield from ("", "## Attackers who know privkit", "")
    yield (
        f"{attacks.published.total} walks of {attacks.subjects} subjects, in the views "
        f"{plain(', '.join(attacks.views))}; chance is {1 / attacks.subjects:.1%}. Their IoU is "
        f"{attacks.iou:.3f}. An attacker who averages has one guess for each subject."
    )
    rows = (
        [a.attacker, names.get(a.recognizer, a.recognizer), a.before, a.after]
        for a in attacks.results
    )
    yield from _table(
        ["Attacker", "With", "Identified, unprotected", "Identified, protected"], rows
    )


def _variants(variants: Mapping[str, Evaluation]) -> Iterator[str]:
    first, every = next(iter(variants.values())), variants.values()
    yield f"\nThe same {first.published.total} probes in each column, protected alone, unaudited."
    rows: list[list[object]] = [
        [
            f"{in_plain_words(heading)}: {short_names(first.judges)[judge]}",
            *(each.judges[judge][heading] for each in every),
        ]
        for judge, rates in first.judges.items()
        for heading in sorted(rates)
        if heading.removesuffix(", not re-binarized") in _VARIANT_RATES
    ]
    rows += [
        [in_plain_words(name), *(f"{each.looks[name]:.3g}" for each in every)]
        for name in _VARIANT_LOOKS
    ]
    rows += [[name, *(f"{each.frechet[name]:.3f}" for each in every)] for name in first.frechet]
    yield from _table(["", *variants], rows)


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield ""
    for row in (head, ["---"] * len(head), *rows):
        yield f"| {' | '.join(plain(str(cell)) for cell in row)} |"


def plain(text: str) -> str:
    """A file's name must not break a table, become markup, or reach the terminal raw."""
    printable = "".join(c if c.isprintable() and c != "|" else "?" for c in text)
    return re.sub(r"[\\`*<>\[\]&$~]|\b_|_\b", r"\\\g<0>", printable)
