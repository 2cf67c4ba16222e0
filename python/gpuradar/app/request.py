# SPDX-License-Identifier: GPL-3.0-or-later
"""Resolves the flags into a request. Nothing after this reads them."""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from ..description import Description, Input, load_description, read_description
from ..keys.reader import entries, keys_of
from ..pipeline.radar import Radar
from ..pipeline.request import LOCAL, Outputs, Request
from ..sensors import is_config
from ..support import limits
from ..support.errors import InputError, reading
from ..support.files import DEMO

NOT_WITH = {
    "gui": ("check", "cluster"),
    "grc": (
        *("gui", "check", "cluster", "out", "save_maps", "save_profiles", "save_chips"),
        *("spectrogram", "no_picture", "json_lines", "asterix", "sac", "sic"),
    ),
}


def resolve(options: Namespace) -> Request:
    _check_flags(options)
    radars = tuple(
        Radar(_described(options, paths), closed_loop=True) for paths in _inputs(options)
    )
    outputs = Outputs(
        folder=options.out,
        force=options.force,
        maps=options.save_maps,
        picture=not options.no_picture,
        json_lines=options.json_lines,
        asterix=options.asterix,
        sac=options.sac,
        sic=options.sic,
        profiles=options.save_profiles,
        chips=options.save_chips,
        spectrogram=options.spectrogram
        and replace(options.spectrogram, pulses=options.spectrogram_pulses),
    )
    return Request(
        radars=radars,
        files_read=frozenset({options.description or DEMO}.union(*map(files_named, radars))),
        outputs=outputs,
        backend=options.backend,
        devices=options.devices,
        split=options.split,
        cluster=options.cluster,
        chunk_cpis=options.chunk_cpis,
        only_check=options.check,
        description=options.description,
        flowgraph=options.grc,
        gui=options.gui,
    )


def _inputs(options: Namespace) -> list[Sequence[str] | None]:
    """The files of each recording. A cluster takes each as one, but for a DCA1000's parts."""
    if options.cluster and options.input:
        given = _described(options, options.input[:1]).input
        if not (given and given.is_capture):
            return [[path] for path in options.input]
    return [options.input]


def _check_gui_flags(options: Namespace) -> None:
    for flag, others in NOT_WITH.items():
        for other in others:
            if getattr(options, flag) and getattr(options, other):
                raise InputError(
                    f"--{other.replace('_', '-')} doesn't go with --{flag}; remove one"
                )
    if options.grc and options.description and _is_summary(options.description):
        raise InputError("--grc needs the radar's own description, and not a run's summary")


def _is_summary(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not is_config(path)


def _check_flags(options: Namespace) -> None:
    _check_gui_flags(options)
    if options.spectrogram_pulses is not None and not options.spectrogram:
        raise InputError(
            "--spectrogram-pulses applies only with --spectrogram; add that, or remove it"
        )
    if options.spectrogram and options.cluster:
        raise InputError(
            "--spectrogram doesn't apply to --cluster; run the CPIs of interest here, with "
            "--start-cpi and --cpis"
        )
    if not options.cluster:
        if options.chunk_cpis is not None:
            raise InputError("--chunk-cpis applies only with --cluster; add that, or remove it")
        return
    if options.chunk_cpis is not None and options.chunk_cpis < 1:
        raise InputError(f"--chunk-cpis is {options.chunk_cpis}, but must be 1 or more")
    if options.devices and options.cluster != LOCAL:
        raise InputError(
            "--devices applies only to --cluster local; start each worker with its GPU in "
            "CUDA_VISIBLE_DEVICES"
        )
    if options.split == "range":
        raise InputError("--split range doesn't apply to --cluster; remove one")


def _described(options: Namespace, inputs: Sequence[str] | None) -> Description:
    """The description with the flags applied. `inputs` are the files of one recording."""
    path = options.description or DEMO
    description = (
        _from_summary(path, bool(inputs))
        if _is_summary(path)
        else read_description(path, Path(inputs[0]) if inputs else None)
    )
    if inputs:
        if options.description is None:
            raise InputError("--input needs a description of its radar; give RADAR.toml too")
        description = description.with_input(inputs)
    for key in ("start_cpi", "cpis"):
        if getattr(options, key) is not None:
            description = _with_source_key(description, key, getattr(options, key))
    return description.without_unnamed_input() if options.check else description


def files_named(radar: Radar) -> set[Path]:
    """Every file that the description names, and those that hold its recording's samples."""
    streams = radar.recording.streams if radar.recording else ()
    samples = {extent.path for stream in streams for extent in stream}
    return {*_paths_in(astuple(radar.description)), *samples}


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _paths_in(item)


def _from_summary(path: Path, has_inputs: bool) -> Description:
    with reading(path):
        if path.stat().st_size > limits.TEXT_BYTES:
            raise InputError("is too large to be a run's summary.json; give that, or a TOML file")
        try:
            summary = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"isn't valid JSON: {error}; mend it there") from None
        summary = entries(summary, "the summary")
        tables, recordings = summary.get("description"), summary.get("recordings")
        if isinstance(recordings, list) and len(recordings) > 1 and not has_inputs:
            raise InputError(
                f"is of a cluster's run over {len(recordings)} recordings; give each with --input"
            )
        if not isinstance(tables, dict):
            raise InputError(
                "has no description; give a run's summary.json, or a TOML file, whose [radar] "
                "config may name a sensor's configuration"
            )
        return load_description(tables)


def _with_source_key(description: Description, key: str, text: str) -> Description:
    flag = "--" + key.replace("_", "-")
    value = keys_of(Input)[key].value.read(text, flag, Path())
    for name in ("input", "simulation", "usrp"):
        source: Any = getattr(description, name)
        if hasattr(source, key):
            return replace(description, **{name: replace(source, **{key: value})})
    raise InputError(f"{flag} doesn't apply to this source; remove it, or give --input FILE")
