"""The pipeline for an output that is there already: from the choices straight to the audit."""

from privkit._audit.evaluate import evaluate
from privkit._audit.second_search import missed_in, search_again
from privkit._media.medium import Saved
from privkit._people.context import Context
from privkit._people.scene import Scene
from privkit._protect.treatment import take_as_protected
from privkit._report.records import result_of
from privkit._types.person import Person
from privkit._types.report import Result


def audit_existing(scene: Scene, saved: Saved, context: Context) -> tuple[Result, list[Person]]:
    """With those whom only the second search found."""
    treated = take_as_protected(scene, context)
    searches = search_again(treated.scene, saved, context)
    findings = evaluate(treated, saved, searches, context)
    return result_of(treated, saved, findings, context), missed_in(searches)
