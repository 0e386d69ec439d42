"""A source's pictures, each with the time at which it comes on screen."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, dropwhile

import av
import av.filter
from av.container import InputContainer

from peppa_data.errors import SourceError
from peppa_data.media.container import decode, open_media, origin, packets, picture, seconds
from peppa_data.media.probe import KeyFrames
from peppa_data.records import Seconds
from peppa_data.storage import Place

Picture = av.VideoFrame

_REORDER = 17
"""H.264 allows 16 B-frames in a row, so a timestamp is never further than this from its place."""

_TURNS = {90: [("transpose", "cclock")], 180: [("hflip", ""), ("vflip", "")]}
_TURNS[270] = [("transpose", "clock")]


class Video:
    """One pass over a file's pictures."""

    def __init__(self, path: Place) -> None:
        self._path = path
        self._shape = 0.0, 0.0

    def __iter__(self) -> Iterator[tuple[Seconds, Picture]]:
        with open_media(self._path) as container:
            # Files run side by side, one to a core.
            yield from self.pictures(container, threads=1)

    def since(self, start: Seconds, keys: KeyFrames) -> Iterator[tuple[Seconds, Picture]]:
        """The pictures from one that is on screen at `start` or earlier, as a full pass gives them.

        A key frame counts only once it has given a whole picture in time.
        """
        for key in reversed(keys.times):
            with open_media(self._path) as container:
                pictures = self._decoded(container, 1, _packets_from(container, key, keys))
                # Pictures that wait to be sorted fall out of the processor's cache.
                pictures = pictures if keys.indexed else _in_order(pictures)
                time, first = next(pictures, (start, None))
                if first and time <= start and first.key_frame and not first.is_corrupt:
                    yield from chain([(time, first)], pictures)
                    return
        yield from self

    def pictures(
        self, container: InputContainer, threads: int
    ) -> Iterator[tuple[Seconds, Picture]]:
        """Yield the pictures in the order shown, with rising times."""
        pictures = _in_order(self._decoded(container, threads, packets(container)))
        if (first := next(pictures, None)) is None:
            raise SourceError("no_video", "Nothing in the file's video track can be decoded.")
        yield from chain([first], pictures)

    def _decoded(
        self, container: InputContainer, threads: int, coded: Iterator[av.Packet]
    ) -> Iterator[tuple[Seconds, Picture]]:
        stream = picture(container)
        assert stream is not None and stream.time_base is not None
        decoder, index, unit = stream.codec_context, stream.index, float(stream.time_base)
        decoder.thread_count = threads
        self._shape = decoder.width * float(stream.sample_aspect_ratio or 1), decoder.height
        zero, step = origin(container), 1 / float(stream.guessed_rate or 25)
        avi = container.format.name == "avi"
        time = -step
        for packet in coded:
            if packet.stream_index != index:
                continue
            if avi:  # it stores only each packet's place in the file
                packet.pts = packet.dts
            for frame in decode(stream, packet):
                stamp = frame.pts
                time = time + step if stamp is None else stamp * unit - zero
                yield time, frame

    def display_size(self, frame: Picture, short_side: int) -> tuple[int, int]:
        """The width and height that show a picture upright with square pixels.

        They follow the file's header, so that all its pictures get the same.
        """
        width, height = self._shape if all(self._shape) else (frame.width, frame.height)
        if frame.rotation % 180:
            width, height = height, width
        scale = short_side / min(width, height)
        return round(width * scale), round(height * scale)


def _in_order(decoded: Iterator[tuple[Seconds, Picture]]) -> Iterator[tuple[Seconds, Picture]]:
    """Sort the times apart from the pictures.

    The decoder gives pictures in the right order, but in AVI with B-frames their timestamps are
    in coding order.
    """
    times: list[Seconds] = []
    waiting: deque[Picture] = deque()
    for time, frame in decoded:
        heapq.heappush(times, time)
        waiting.append(frame)
        if len(waiting) > _REORDER:
            yield heapq.heappop(times), waiting.popleft()
    for frame in waiting:
        yield heapq.heappop(times), frame


def _packets_from(container: InputContainer, key: Seconds, keys: KeyFrames) -> Iterator[av.Packet]:
    """Where there is no index, the packets before the key frame are read but not decoded."""
    stream = picture(container)
    assert stream is not None and stream.time_base is not None
    index, stamp = stream.index, origin(container) + key
    if keys.indexed:
        with suppress(av.FFmpegError):
            container.seek(round(stamp / float(stream.time_base)), stream=stream)

    def is_earlier(packet: av.Packet) -> bool:
        time = seconds(packet) if packet.stream_index == index and packet.is_keyframe else None
        return time is None or time < stamp - 1e-3

    return dropwhile(is_earlier, packets(container, stream))


def scaler(width: int, height: int, pixels: str, method: str) -> Callable[[Picture], Picture]:
    """A function that gives any picture upright, deinterlaced and resized, as `pixels`."""
    graphs: dict[tuple[object, ...], av.filter.Graph] = {}
    # Small videos carry no colour tags, and players then assume BT.601 at limited range.
    colours = "" if pixels == "rgb24" else ":out_color_matrix=bt601:out_range=tv"

    def scale(frame: Picture) -> Picture:
        turn = frame.rotation % 360
        form = (frame.width, frame.height, frame.format.name, frame.interlaced_frame, turn)
        if form not in graphs:
            # One field holds a single moment and enough lines for a picture this small.
            filters = [("field", "top")] if frame.interlaced_frame else []
            filters += _TURNS.get(turn, [])
            filters += [("scale", f"{width}:{height}:flags={method}{colours}"), ("format", pixels)]
            graphs[form] = _graph(frame, filters)
        graphs[form].vpush(frame)
        return graphs[form].vpull()

    return scale


def _graph(frame: Picture, filters: list[tuple[str, str]]) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 1000)
    )
    nodes = [graph.add(name, arguments or None) for name, arguments in filters]
    graph.link_nodes(source, *nodes, graph.add("buffersink")).configure()
    return graph
