"""The one path that every input takes, be it a photo, a video or a walk, a file or an array."""

from privkit._audit.evaluate import evaluate
from privkit._audit.second_search import missed_in, search_again
from privkit._media.medium import Medium, Saved
from privkit._people.assign import assign, assign_missed
from privkit._people.find import find
from privkit._pipeline.outcome import Input, Outcome, ResumeInfo, publish
from privkit._pipeline.pipeline import Pipeline
from privkit._protect.attempt import Attempt
from privkit._protect.treatment import Treatment, protect
from privkit._report.records import result_of


def run(given: Input, pipeline: Pipeline) -> Outcome:
    # 1. Read
    medium = given.read()
    context = pipeline.context_for(medium.clip, given.origin, given.planned)
    context.fetch_models()
    # 2. Find
    found = find(medium.clip, context)
    # 3. Assign
    scene = assign(found, context)

    attempt = Attempt.first(pipeline.seed, given.origin)
    while True:
        # 4. Protect, and 5. write
        treated = protect(scene, attempt, context)
        saved = _write(treated, medium)
        # 6. Audit. The search comes before any perturbation, which would blind it.
        searches = search_again(treated.scene, saved, context)
        if (missed := missed_in(searches)) and not attempt.has_added_missed:
            scene = assign_missed(missed, treated.scene, context)
            attempt = attempt.with_missed_added()
            continue
        if treated.awaits_perturbation:
            treated.perturb()
            saved = _write(treated, medium)
        result = result_of(treated, saved, evaluate(treated, saved, searches, context), context)
        if not (again := attempt.after(result, treated.most_attempts)):
            break
        scene, attempt = treated.scene, again

    # 7. Publish
    outcome = Outcome(result, saved, ResumeInfo.of(treated, context))
    return publish(outcome, given.destination, keep_failed=pipeline.settings.keep_failed)


def _write(treated: Treatment, medium: Medium) -> Saved:
    """Encoded and decoded again. Frames that still await a perturbation are not worth that."""
    if treated.awaits_perturbation:
        return Saved(treated.clip)
    return medium.save(treated.clip, treated.visible or treated.clip)
