"""Gives every token its time in the audio, and a confidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from peppa_data.records import Audio, Stories
from peppa_data.settings.align import AlignSettings
from peppa_data.speech import ctc
from peppa_data.stages.align import mfa, mfa_install, timeline
from peppa_data.weights import MissingWeightsError, at_hand, resolve

_MFA_BATCH = 8  # sources; MFA takes many seconds to start, and an hour of audio is 230 MB


@dataclass(frozen=True, slots=True)
class Prepared:
    """The models that were found."""

    revisions: dict[str, str]
    """Each model's revision or checksum."""
    notes: tuple[str, ...] = ()
    batch: int = 1
    """How many sources one call of `align` should get."""
    ctc_weights: Path | None = None
    mfa: mfa_install.Install | None = None


def prepare(settings: AlignSettings, weights: Path | None) -> Prepared:
    """Find every model, before any long work. `weights` is the user's folder of them."""
    revisions = {"pocketsphinx": version("pocketsphinx")}
    notes, ctc_weights, install = [], None, None
    if settings.backend == "mfa":
        install = mfa_install.find(settings)
        revisions |= mfa_install.revisions(install)
    if settings.ctc:
        try:
            ctc_weights = resolve(ctc.WEIGHTS, weights)
            revisions[ctc.WEIGHTS.repo] = str(ctc.WEIGHTS.sha256)
        except MissingWeightsError as error:
            notes.append(
                f"The HMM aligns alone, so fewer cues under loud music are aligned. {error}"
            )
    return Prepared(revisions, tuple(notes), _MFA_BATCH if install else 1, ctc_weights, install)


def align(
    recordings: Sequence[tuple[Audio, Stories]],
    settings: AlignSettings,
    prepared: Prepared,
) -> list[Stories]:
    """Return each recording's stories with every token timed, and the problems of that."""
    from peppa_data.stages.align.builtin import draft_story  # SciPy is slow to import

    recognize = None
    if settings.ctc and prepared.ctc_weights:
        recognize = partial(ctc.emissions, weights=at_hand(ctc.WEIGHTS, prepared.ctc_weights))
    jobs = [(audio, story) for audio, stories in recordings for story in stories.stories]
    drafts = [draft_story(audio, story, recognize) for audio, story in jobs]
    if prepared.mfa:
        drafts = mfa.retime(jobs, drafts, prepared.mfa)
    remaining, results = iter(drafts), []
    for _, stories in recordings:
        pairs = [(story, next(remaining)) for story in stories.stories]
        finished = tuple(timeline.finish(*pair) for pair in pairs)
        results.append(
            Stories(finished, tuple(p for pair in pairs for p in timeline.problems(*pair)))
        )
    return results
