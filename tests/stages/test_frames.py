import io
import math
import random
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from peppa_data.errors import SourceError
from peppa_data.media.container import open_media, picture
from peppa_data.media.mp4 import read_mp4, to_rgb
from peppa_data.media.probe import KeyFrames, skim
from peppa_data.media.video import Video
from peppa_data.records import Span
from peppa_data.settings.frames import FrameSettings
from peppa_data.settings.shard import ShardSettings
from peppa_data.stages import frames as stage
from peppa_data.stages.shard.cut import cut_segments
from tests.videos import beeps, ffmpeg, number_on, numbered


def decoded(video, spans):
    """Each piece's record, JPEGs and small video."""
    tokens = np.array([(span.start, span.end) for span in spans])
    with open_media(video) as container:
        _, key_frames = skim(container, picture(container))
    results = []
    for number, piece in enumerate(stage.pieces(tokens, key_frames)):
        jpegs, small = io.BytesIO(), video.with_name(f"small-{number}")
        found = stage.frames(video, piece, FrameSettings(), jpegs, small)
        results.append((found, jpegs, small))
    return results


def stored_bytes(video, spans):
    pieces = decoded(video, spans)
    moments = np.array([(s.start, (s.start + s.end) / 2, s.end) for s in spans])
    owners = stage.owners([found for found, *_ in pieces], moments)
    return [
        [pieces[n][0].jpeg(pieces[n][1], moment) for n, moment in zip(*own, strict=True)]
        for own in zip(owners, moments, strict=True)
    ]


def stored(video, spans):
    return [[Image.open(io.BytesIO(one)) for one in three] for three in stored_bytes(video, spans)]


def segment_videos(video, segments):
    small = [(found.times, path) for found, _, path in decoded(video, segments)]
    silence = np.zeros((0, 1), np.int16)
    cuts = cut_segments(segments, lambda *_: silence, small, ShardSettings())
    return [to_rgb(read_mp4(io.BytesIO(cut["mp4"]))) for cut in cuts]


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    """So that these short videos have edges between pieces."""
    monkeypatch.setattr(stage, "PIECE", 1.0)
    monkeypatch.setattr("peppa_data.media.probe._KEY_SPACING", 0.1)


def random_spans(seconds, seed=0):
    """On a 10 ms grid like real word times, so that many fall exactly on a frame's first moment."""
    times = sorted(random.Random(seed).sample(range(round(seconds * 100)), 60))
    return [
        Span(start / 100, end / 100) for start, end in zip(times[::2], times[1::2], strict=True)
    ]


def check(video, spans, on_screen):
    """For the whole file, and for episodes that begin somewhere inside it."""
    for some in spans, spans[11:], spans[20:]:
        shown = [[number_on(image) for image in images] for images in stored(video, some)]
        moments = [(span.start, (span.start + span.end) / 2, span.end) for span in some]
        assert shown == [[on_screen(time + 1e-9) for time in three] for three in moments]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", ["-bf", 3]),
        ("a.mkv", ["-bf", 3]),
        ("a.ts", ["-bf", 2, "-output_ts_offset", 90]),
        ("a.vob", ["-bf", 2, "-c:v", "mpeg2video"]),
        ("a.avi", ["-bf", 2, "-c:v", "mpeg4"]),
        ("a.avi", ["-bf", 3, "-c:v", "libx264"]),
    ],
)
def test_every_frame_is_the_one_on_screen(tmp_path, name, options):
    video = numbered(tmp_path / name, 6, "-g", 12, *options)
    check(video, random_spans(5.8), lambda t: math.floor(t * 25))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", ["-x264-params", "open-gop=1"]),
        ("a.mp4", ["-x264-params", "intra-refresh=1:ref=1"]),
        ("a.mp4", ["-c:v", "libx265", "-x265-params", "keyint=17:log-level=none:pools=1"]),
        ("a.mp4", ["-movflags", "frag_keyframe+empty_moov", "-output_ts_offset", 7]),
        ("a.webm", ["-deadline", "realtime"]),
        ("a.mkv", ["-bf", 2, "-c:v", "mpeg4", "-r", "24000/1001"]),
        ("a.mkv", ["-bf", 2, "-c:v", "mpeg2video", "-live", 1]),
    ],
)
def test_pieces_give_the_very_bytes_of_one_pass(tmp_path, monkeypatch, name, options):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x90:d=5", "-g", 17, *options, tmp_path / name)
    spans = random_spans(4.8)
    assert len(decoded(tmp_path / name, spans)) > 2
    in_pieces = stored_bytes(tmp_path / name, spans)
    monkeypatch.setattr(KeyFrames, "before", lambda *_: KeyFrames())
    assert in_pieces == stored_bytes(tmp_path / name, spans)


def test_a_copy_of_an_avi_keeps_its_frames_times(tmp_path):
    avi = numbered(tmp_path / "a.avi", 6, "-g", 17, "-bf", 2, "-c:v", "mpeg4")
    ffmpeg("-i", avi, "-c", "copy", "-bsf:v", "setts=pts=DTS", tmp_path / "a.mkv")
    check(tmp_path / "a.mkv", random_spans(5.8), lambda t: math.floor(t * 25))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.vob", "a.avi"])
def test_what_lies_well_before_an_episode_is_not_decoded(tmp_path, name):
    video = numbered(tmp_path / name, 6, "-g", 12, "-bf", 2)
    with open_media(video) as container:
        _, key_frames = skim(container, picture(container))
    time, _ = next(Video(video).since(5, key_frames.before(5)))
    assert 3 < time <= 5


def test_moving_a_token_changes_only_its_own_piece():
    keys = KeyFrames(tuple(np.arange(0, 10, 0.4).tolist()), indexed=True)
    tokens = np.array([(span.start, span.end) for span in random_spans(10)])
    before = stage.pieces(tokens, keys)
    tokens[0] += 0.003
    after = stage.pieces(tokens, keys)
    assert len(before) > 5
    same = [repr(old) == repr(new) for old, new in zip(before, after, strict=True)]
    assert same == [False] + [True] * (len(same) - 1)


def test_packed_b_frames_and_a_wrong_rate_in_the_stream(tmp_path):
    """As in old Xvid rips. The stream says 25 frames a second, and the AVI plays it at 20."""
    stream = numbered(tmp_path / "xvid.avi", 6, "-bf", 2, "-c:v", "libxvid")
    with av.open(str(stream)) as source, av.open(str(tmp_path / "a.avi"), "w") as avi:
        track = avi.add_stream_from_template(source.streams.video[0])
        track.time_base = Fraction(1, 20)
        for number, packet in enumerate(p for p in source.demux() if p.size):
            packet.stream, packet.time_base = track, Fraction(1, 20)
            packet.pts = packet.dts = number
            packet.duration = 1
            avi.mux(packet)
    check(tmp_path / "a.avi", random_spans(5.8), lambda t: math.floor(t * 20))


@pytest.mark.parametrize("seed", range(3))
def test_frames_are_found_by_time_at_a_variable_rate(tmp_path, seed):
    kept = [0, *sorted(random.Random(seed).sample(range(1, 150), 50))]
    select = "+".join(f"eq(n,{number})" for number in kept)
    video = numbered(
        tmp_path / "a.mkv", 6, "-vf", f"select='{select}'", "-fps_mode", "vfr", "-g", 7
    )
    check(video, random_spans(6, seed), lambda t: max(n for n in kept if n <= t * 25))


def test_a_picture_that_starts_late_is_shifted(tmp_path):
    plain = numbered(tmp_path / "plain.mkv", 5)
    ffmpeg(
        "-itsoffset",
        1,
        "-i",
        plain,
        *beeps(6, 1),
        "-c:v",
        "copy",
        "-c:a",
        "flac",
        tmp_path / "a.mkv",
    )
    check(tmp_path / "a.mkv", random_spans(5.8), lambda t: max(0, math.floor((t - 1) * 25)))


def test_frames_run_on_where_a_joined_file_restarts_its_clock(tmp_path):
    parts = [numbered(tmp_path / f"{n}.ts", 3, first=75 * n).read_bytes() for n in range(2)]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    check(tmp_path / "a.ts", random_spans(5.8), lambda t: math.floor(t * 25))


def test_anamorphic_video_gets_square_pixels(tmp_path):
    video = numbered(tmp_path / "a.vob", 1, "-s", "720x576", "-aspect", "16:9")
    assert stored(video, [Span(0.1, 0.3)])[0][0].size == (455, 256)


def test_interlaced_frames_show_one_moment(tmp_path):
    weave = ["-vf", "scale=384:256,interlace=lowpass=0", "-flags", "+ilme+ildct", "-q:v", 2]
    video = numbered(tmp_path / "a.ts", 2, *weave, fps=50)
    [[image, *_]] = stored(video, [Span(0.61, 0.7)])
    assert number_on(image) == 30
    assert np.asarray(image)[:, 16].max() < 40  # this bar is black in one field, white in the other


def test_a_rotated_video_is_stored_upright(tmp_path):
    sideways = numbered(tmp_path / "side.mp4", 1, "-vf", "transpose=clock")
    try:
        ffmpeg("-display_rotation", 90, "-i", sideways, "-c", "copy", tmp_path / "a.mp4")
    except Exception:  # before ffmpeg 6
        ffmpeg("-i", sideways, "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "a.mp4")
    [[image, *_]] = stored(tmp_path / "a.mp4", [Span(0.5, 0.6)])
    assert (image.size, number_on(image)) == ((455, 256), 12)


def test_colours_follow_the_source_matrix(tmp_path):
    tagged = ["-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709", "-pix_fmt", "yuv420p"]
    ffmpeg("-f", "lavfi", "-i", "color=0x20c040:d=1,format=rgb24", *tagged, tmp_path / "a.mp4")
    [[still, *_]] = stored(tmp_path / "a.mp4", [Span(0.1, 0.2)])
    [video] = segment_videos(tmp_path / "a.mp4", [Span(0.1, 0.2)])
    for image in np.asarray(still), video[0]:
        assert image[50, 50].tolist() == pytest.approx([0x20, 0xC0, 0x40], abs=5)


def test_words_long_after_the_last_picture_are_refused(tmp_path):
    with pytest.raises(SourceError, match="picture ends at 1 s"):
        stored(numbered(tmp_path / "a.mp4", 1), [Span(50, 51)])


def test_a_segment_video_starts_at_the_segment(tmp_path):
    segments = [Span(0.37, 1.37), Span(1.37, 1.39), Span(2.48, 5.03), Span(4.9, 5.2)]
    videos = segment_videos(numbered(tmp_path / "a.mp4", 6, "-g", 17), segments)
    for segment, video, length in zip(segments, videos, [10, 1, 26, 3], strict=True):
        assert video.shape == (length, 100, 180, 3)
        expected = [math.floor((segment.start + n / 10) * 25 + 1e-6) for n in range(length)]
        assert [number_on(image) for image in video] == expected
