"""The first members of a voice, on frames drawn around one point for each speaker."""

import numpy as np
import pytest

from peppa_data.records import Cue, Story
from peppa_data.stages.tag.lines import Line
from peppa_data.stages.tag.vetting import trusted, vetted
from peppa_data.stages.tag.votes import Voters

SPEAKERS = np.repeat([0, 1, 2, 3], [4, 10, 10, 10])
FRAMES, COLUMNS = 80, 26


@pytest.fixture(scope="module")
def voters():
    random = np.random.default_rng(0)
    voices = random.normal(0, 5, (4, COLUMNS))
    cue, counts = Cue(1, "", 0, 1, ()), np.array([FRAMES], np.int32)
    story, clearness = Story(0, 1, "", (cue,)), np.ones(FRAMES, np.uint8)
    frames = (random.normal(voices[who], 10, (FRAMES, COLUMNS)).astype(np.int8) for who in SPEAKERS)
    return Voters([Line("", story, cue, 0, each, clearness, counts, counts) for each in frames])


def test_a_character_who_outnumbers_the_narrator_among_the_gathered_is_refused(voters):
    members, refused = vetted(voters, np.arange(len(SPEAKERS)) < 2, SPEAKERS < 2)
    assert (members == (SPEAKERS == 0)).all()
    assert (refused == (SPEAKERS == 1)).all()


def test_a_line_that_gathered_nothing_stays_alone(voters):
    seed = np.arange(len(SPEAKERS)) == 0
    members, refused = vetted(voters, seed, seed)
    assert (members == seed).all()
    assert not refused.any()


@pytest.mark.parametrize(
    ("scores", "kept"), [([1, 1, 0], [True, True, False]), ([1, 0], [True, True])]
)
def test_a_given_line_is_doubted_only_against_a_majority(scores, kept):
    assert trusted(np.ones(len(scores), bool), np.array(scores)).tolist() == kept
