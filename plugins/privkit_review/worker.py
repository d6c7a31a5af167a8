"""Searches and protects, one file at a time, because privkit's calls are not thread-safe."""

import io
import os
import traceback
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from privkit import (
    ModelError,
    Plan,
    PrivkitError,
    Progress,
    Result,
    Status,
    UsageError,
    file_digest,
)
from privkit_review.engine import Engine
from privkit_review.entries import has_other_version, known_entry, with_entry, with_failure
from privkit_review.previews import Preview, as_small_photo
from privkit_review.review import CHANGED, Activity, Item, Order, Outcome, Review
from privkit_review.stamps import stamp_of

# Ctrl-C does not end a wait on Windows, and a plan can change in an editor.
_IDLE_SECONDS = 0.5


class _Stopped(BaseException):
    """Passes through the engine as Ctrl-C does, so no plugin takes it for a failure."""


class Worker:
    def __init__(self, review: Review, engine: Engine) -> None:
        self._review = review
        self._engine = engine
        self._cleared: dict[Item, Order | None] = {}

    def run(self) -> None:
        while not self._review.is_over:
            self._review.has_news.clear()
            try:
                with suppress(_Stopped):
                    if not self._step():
                        self._review.has_news.wait(_IDLE_SECONDS)
            finally:
                self._review.activity = None

    def _step(self) -> bool:
        review = self._review
        shown = review.shown
        if (preview := shown.preview) and not (preview.done.is_set() or shown.order):
            self._make(preview, shown)
            return True
        if self._make_way():
            return True
        for item in review.items:
            if order := item.order:
                review.look_again(item)
                if review.entry(item):
                    self._protect(item, order)
                else:
                    self._search(item)
                return True
        for item in (review.shown, *review.items):
            if not item.problem and not review.entry(item):
                self._search(item)
                return True
        return False

    def _make_way(self) -> bool:
        """For all that is ordered at once, so that Stop leaves no file with outdated choices."""
        review = self._review
        due = [e for e in review.items if e.order and e.order is not self._cleared.get(e)]
        self._cleared |= {each: each.order for each in due}
        if len(due := [each for each in due if each.output.exists()]) < 2:
            return False
        for item in due:
            review.look_again(item)
            if not review.entry(item):
                self._search(item)
        entries = {e.source: entry for e in due if e.order and (entry := review.entry(e))}
        # Whatever goes wrong here, each file's own run says it.
        with suppress(PrivkitError, OSError):
            plan = Plan(others=review.plan_file.plan.others, inputs=[*entries.values()])
            self._engine.protect(
                review.job_for([*entries], plan),
                allow_empty=False,
                set_aside_only=True,
                on_set_aside=self._note_set_aside,
            )
        return True

    def _note_set_aside(self, source: Path, place: Path) -> None:
        for item in (each for each in self._review.items if each.source == source):
            item.set_aside = place

    def _search(self, item: Item) -> None:
        review = self._review
        try:
            self._enter_in_plan(item, self._progress(item, None, "Reading the file"))
        except ModelError as error:
            # Each of the others would wait for the same download to fail.
            for each in review.items:
                if not (each.problem or review.entry(each)):
                    each.problem, each.order = str(error), None
        except Exception as error:
            item.problem, item.order = _reason(error), None
            with suppress(PrivkitError):
                if review.plan_file.plan.inputs:
                    review.plan_file.change(lambda p: with_failure(p, item.source, item.problem))

    def _enter_in_plan(self, item: Item, progress: Progress) -> None:
        plan_file, source = self._review.plan_file, item.source
        stamp, digest = stamp_of(source), _digest(source)
        plan_file.refresh()
        entry = known_entry(plan_file.plan, source, digest)
        if not entry and digest and has_other_version(plan_file.plan, source, digest):
            # Going on unasked would lose the boxes that were drawn around missed people.
            item.notice, item.order = CHANGED, None
        found = entry or self._engine.search(source, progress)
        if stamp_of(source) != stamp:
            raise PrivkitError("It changed while it was being searched.")
        plan_file.change(lambda p: with_entry(p, source, known_entry(p, source, digest) or found))
        item.stamp, item.digest = stamp, found.sha256.lower()
        if entry and not item.outcome and item.output.exists():
            self._recall(item)

    def _recall(self, item: Item) -> None:
        review = self._review
        # Whatever is wrong with the plan, Protect says it.
        with suppress(PrivkitError):
            plan = review.plan_for(item)
            if plan and (result := self._engine.finished(review.job_for([item.source], plan))):
                item.outcome = Outcome(result, plan, stamp_of(item.output))

    def _make(self, preview: Preview, item: Item) -> None:
        def progress(text: str, fraction: float | None) -> None:
            if self._review.is_over or item.preview is not preview or item.order:
                raise _Stopped

        try:
            entry = as_small_photo(preview, self._review.menu.previewed_as)
            is_of_video = bool(preview.plan.inputs[0].frames)
            pixels = np.asarray(preview.picture)
            shown = self._engine.preview(pixels, entry, progress, is_of_video=is_of_video)
            Image.fromarray(shown).save(file := io.BytesIO(), "JPEG", quality=90)
            preview.jpeg = file.getvalue()
        except Exception as error:
            preview.problem = _reason(error)
        preview.done.set()

    def _protect(self, item: Item, order: Order) -> None:
        review, progress = self._review, self._progress(item, order, "Starting")
        item.notice = ""
        if not (plan := review.plan_for(item)):
            return
        try:
            review.plan_file.refresh()
            plan = review.plan_for(item) or plan
            (result,) = self._engine.protect(
                review.job_for([item.source], plan),
                allow_empty=order.allow_empty,
                progress=progress,
                on_set_aside=self._note_set_aside,
            )
        except Exception as error:
            status = Status.REFUSED if isinstance(error, UsageError) else Status.FAILED
            result = Result(status=status, verdict=_reason(error), input=str(item.source))
        item.outcome = Outcome(result, plan, stamp_of(item.output))
        item.order = None
        if not any(each.order for each in review.items):
            review.menu.refresh()

    def _progress(self, item: Item, order: Order | None, first_text: str) -> Progress:
        review = self._review

        def progress(text: str, fraction: float | None) -> None:
            if review.is_over or (order and item.order is not order):
                raise _Stopped
            review.activity = Activity(item, bool(order), text, fraction)

        progress(first_text, None)
        return progress


def _digest(path: Path) -> str:
    """Empty for what cannot be read. The search then says why."""
    with suppress(OSError):
        return file_digest(path)
    return ""


def _reason(error: Exception) -> str:
    if os.environ.get("PRIVKIT_DEBUG") == "1":
        traceback.print_exception(error)
    return str(error) if isinstance(error, PrivkitError) else f"{type(error).__name__}: {error}"
