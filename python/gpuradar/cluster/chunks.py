# SPDX-License-Identifier: GPL-3.0-or-later
"""Cuts a recording into runs of CPIs that workers can process apart."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..description import Description
from ..pipeline.radar import Radar
from ..recordings import selected_part
from ..recordings.clock import cpi_at
from ..recordings.resolving import framed
from ..stages.integration import group_cpis
from ..support.errors import InputError

CHUNK_BYTES = 256 << 20  # of samples: enough to outweigh planning a chain
# The share of a clutter map that scans before the warm-up would have had. It leaves nothing even of
# an echo that was 100 dB over the noise.
FORGOTTEN = 1e-12


@dataclass(frozen=True)
class Chunk:
    recording: int
    description: Description  # its [input] takes in the warm-up
    first_cpi: int  # the first to report
    is_last: bool  # of its recording
    earliest_cpi: int  # the run's first, which no warm-up goes beyond
    spare_cpis: int = 0  # in the warm-up, in place of those with a NaN


def warm_up_cpis(radar: Radar) -> int:
    """The CPIs to replay before a chunk, so that its clutter map is as one run would have it."""
    clutter_map, antenna = radar.description.clutter_map, radar.description.antenna
    if clutter_map is None:
        return 0
    weight = clutter_map.weight
    scans = 1 if weight == 1 else math.ceil(math.log(FORGOTTEN) / math.log1p(-weight))
    positions, prfs = radar.antenna.positions(radar.pulses), radar.pulses.entries
    if antenna and antenna.rpm:
        cycle = math.ceil(60 / abs(antenna.rpm) / radar.pulses.time_s(prfs)) * prfs
    elif antenna and positions > 1:
        cycle = math.lcm(positions * (antenna.dwell_cpis or 1), prfs)
    else:
        cycle = prfs
    # A cycle of the antenna is a scan of each position, unless it has fewer CPIs than positions.
    return math.ceil((scans + clutter_map.censor_scans) * max(positions * prfs / cycle, 1)) * cycle


def chunks_of(radar: Radar, recording: int, chunk_cpis: int | None = None) -> list[Chunk]:
    """Cuts a recording into chunks. They don't depend on the cluster, so neither do the results."""
    given, whole = radar.description.input, radar.recording
    if given is None or whole is None or whole.samples is None:
        raise InputError(
            "--cluster needs recordings in files, which every worker can read; give --input FILE"
        )
    warm_up = warm_up_cpis(radar)
    if chunk_cpis is None:
        cpi_bytes = _samples_per_cpi(radar) * whole.step * len(whole.streams)
        chunk_cpis = max(math.ceil(CHUNK_BYTES / cpi_bytes), 4 * warm_up)
    group = group_cpis(radar)
    chunk_cpis = math.ceil(chunk_cpis / group) * group

    def part(first: int, end: int | None) -> Description:
        cpis = None if end is None else end - first
        return replace(radar.description, input=replace(given, start_cpi=first, cpis=cpis))

    starts = _starts(radar, given.start_cpi, chunk_cpis)
    whole_cpis = _whole_cpis(radar)
    ends = [*starts[1:], given.cpis and given.start_cpi + given.cpis]
    return [
        Chunk(
            recording,
            part(_back_from(first, warm_up, whole_cpis, given.start_cpi), end),
            first - first % group,
            end == ends[-1],
            given.start_cpi,
        )
        for first, end in zip(starts, ends, strict=True)
    ]


def with_warm_up(chunk: Chunk, spoilt: int) -> Chunk | None:
    """The chunk with a longer warm-up, to make up for `spoilt` CPIs with a NaN in it.

    None if its warm-up is long enough, or already starts at the run's first CPI.
    """
    given = chunk.description.input
    assert given
    if spoilt <= chunk.spare_cpis or given.start_cpi == chunk.earliest_cpi:
        return None
    spare = 2 * spoilt  # so that a long run of them takes few attempts
    recorded = _whole_cpis(Radar(chunk.description))
    first = _back_from(given.start_cpi, spare - chunk.spare_cpis, recorded, chunk.earliest_cpi)
    longer = replace(
        given, start_cpi=first, cpis=given.cpis and given.cpis + given.start_cpi - first
    )
    return replace(chunk, description=replace(chunk.description, input=longer), spare_cpis=spare)


def _whole_cpis(radar: Radar) -> list[range]:
    assert radar.recording
    return [
        range(_cpi_at(radar, begin - 1) + 1, _cpi_at(radar, end))
        for begin, end in radar.recording.spans()
    ]


def _samples_per_cpi(radar: Radar) -> float:
    pulses = radar.pulses
    return pulses.rows * (pulses.cells if pulses.gated else pulses.sample_rate / pulses.prf)


def _cpi_at(radar: Radar, sample: int | None) -> int:
    assert radar.recording and radar.description.input
    timing = framed(radar.description, radar.recording).radar
    return cpi_at(timing, radar.description.input, sample or 0)


def _back_from(cpi: int, count: int, recorded: Sequence[range], earliest: int) -> int:
    """Where the last `count` CPIs before `cpi` begin, of those that were recorded."""
    index = bisect_left(recorded, cpi, key=lambda run: run.start)
    while count > 0 and index > 0:
        index -= 1
        if run := range(recorded[index].start, min(recorded[index].stop, cpi)):
            taken = run[-count:]
            cpi, count = taken.start, count - len(taken)
    return max(cpi, earliest) if count == 0 else earliest


def _starts(radar: Radar, first_cpi: int, step: int) -> list[int]:
    """The first CPI of each chunk: every `step`th, except where the chunk would lie in a gap."""
    assert radar.recording
    clutter_map = radar.description.clutter_map
    spans = selected_part(radar.description, radar.recording).spans()
    if not spans or (clutter_map and clutter_map.freeze_after_scans):
        return [first_cpi]  # a frozen map never forgets the recording's start
    starts, origin = {first_cpi}, first_cpi - first_cpi % group_cpis(radar)
    last_whole = _cpi_at(radar, spans[-1][1]) - 2  # one to spare, as windows are rounded to samples
    for begin, end in spans:
        first = max(_cpi_at(radar, begin), first_cpi)
        starts.update(
            range(first - (first - origin) % step, min(_cpi_at(radar, end), last_whole) + 1, step)
        )
    return sorted(start for start in starts if start >= first_cpi)
