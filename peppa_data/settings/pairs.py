"""Settings of the `pairs` stage."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from peppa_data.settings.section import Section

Pos = Literal["NOUN", "VERB", "ADJ"]
Lemma = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]


class PairSettings(Section):
    """How minimal pairs are mined from the narration."""

    min_count: int = Field(11, ge=1)
    """How often a lemma must occur as a noun, a verb or an adjective in a split to be a target."""
    max_targets: int = Field(100, ge=2)
    """Of each part of speech in a split, the commonest. Pairs grow with the square of this."""
    min_seconds: float = Field(0.3, ge=0, le=10)
    """How long both phrases of a pair must last."""
    spacy_model: str | None = Field(None, min_length=1)
    """An installed spaCy model, such as en_core_web_sm, to tag with in place of TextBlob."""
    synonyms: dict[Lemma, Lemma] = Field(default_factory=dict)
    """Lemmas to count as another lemma, so that no pair sets one against the other."""
    ignore: dict[Pos, tuple[Lemma, ...]] = Field(default_factory=dict)
    """For each part of speech, lemmas that are never targets."""
