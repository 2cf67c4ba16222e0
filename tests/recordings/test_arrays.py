# SPDX-License-Identifier: GPL-3.0-or-later
"""Arrays give the samples that were saved, in any format and order, or a list of the choices."""

import sys
from itertools import permutations

import numpy as np
import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar import InputError
from gnuradio.gpuradar.recordings import decoded, read_samples
from gnuradio.gpuradar.recordings.arrays import npy, text
from recorded import assert_holds, is_decoded, opened
from small_recording import (
    CPIS,
    CUBE,
    PULSES,
    RADAR,
    STREAMS,
    WINDOW,
    run_program,
    stored,
    write_cube,
    write_description,
)

NAMES = ("channel", "frame", "pulse", "sample", "iq")
FIVE = stored(CUBE).reshape(2, CPIS, PULSES, WINDOW, 2)
ROWS, X = CUBE[0], STREAMS[0]
TWO = {"channels": 2}


def saved(folder, *arrays):
    with (folder / "a.npy").open("wb") as file:
        for array in arrays:
            np.save(file, array)
    return folder / "a.npy"


@pytest.mark.parametrize("order", ["C", "F"])
def test_five_named_axes_may_come_in_any_order(tmp_path, order):
    for places in permutations(range(5)):
        path = saved(tmp_path, np.asarray(FIVE.transpose(places), order=order))
        found = gpuradar.recordings.open_recording(path, axes=[NAMES[each] for each in places])
        in_file = [NAMES[each] for each in (places if order == "C" else places[::-1])]
        is_plain = in_file[-1] == "iq" and [n for n in in_file if n != "channel"] == [*NAMES[1:]]
        assert is_decoded(found) != is_plain
        assert_holds(found.between(100, 5000), STREAMS[:, 100:5000])


@pytest.mark.parametrize(
    ("array", "radar", "axes", "channels"),
    [
        (ROWS.T, {}, '["sample", "pulse"]', 1),
        (FIVE[0].reshape(-1, 2), {}, '["sample", "iq"]', 1),
        (FIVE.reshape(2, -1, WINDOW, 2), {}, '["channel", "pulse", "sample", "iq"]', 2),
        (FIVE.swapaxes(0, 1), TWO, '["frame", "channel", "pulse", "sample", "iq"]', 2),
        (FIVE[0].T, {"channels": 1}, '["iq", "sample", "pulse", "frame"]', 1),
        (STREAMS, {}, '["channel", "sample"]', 2),
        (STREAMS.T, {}, '["sample", "channel"]', 2),
        (ROWS[:, None], {}, '["pulse", "sample"]', 1),
        (ROWS.reshape(CPIS, PULSES, -1), {"channels": 1}, '["frame", "pulse", "sample"]', 1),
    ],
)
def test_axes_that_fit_one_way_need_no_names(tmp_path, array, radar, axes, channels):
    found = opened(saved(tmp_path, array), radar)
    assert found.notes[0].partition(";")[0].endswith(f"as {axes}")
    assert_holds(found, STREAMS[:channels])


def test_a_cube_is_read_as_one_and_the_run_says_what_else_fits(tmp_path, capsys):
    done = run_program(write_cube(tmp_path, ROWS.reshape(CPIS, PULSES, WINDOW)))
    note = capsys.readouterr().out.splitlines()[0]
    assert note.endswith('sample"]; it also fits [input] axes = ["frame", "pulse", "sample"]')
    assert (done.summary["axes"], done.summary["cpis"]) == (["channel", "pulse", "sample"], 1)


@pytest.mark.parametrize(
    ("array", "keys", "words"),
    [
        (FIVE, {}, r'2 ways; set \[input\] axes to \["frame", "channel", .* or \["channel", "fr'),
        (FIVE[..., :100, :], {}, "doesn't fit 16 pulses of 128 samples"),
        (CUBE, {"axes": ["pulse", "sample"]}, "axes names 2"),
        (CUBE, {"axes": ["iq", "pulse", "sample"]}, "two real numbers"),
        (CUBE, {"axes": ["pulse", "pulse", "sample"]}, "different names"),
        (ROWS.T, {"gated": False}, "gated = false takes them for a continuous stream"),
        (np.pad(ROWS, ((0, 0), (0, 72))), {}, r"set \[input\] gated = false"),
    ],
)
def test_axes_that_are_unsure_or_wrong_are_refused(tmp_path, array, keys, words):
    with pytest.raises(InputError, match=words):
        opened(saved(tmp_path, array), **keys)


def test_saves_follow_one_another_unless_they_are_named_as_channels(tmp_path):
    uneven = np.split(CUBE, [20, 50], axis=1)
    assert_holds(opened(saved(tmp_path, *uneven)), STREAMS)
    assert_holds(opened(saved(tmp_path, *ROWS)), X)
    assert_holds(opened(saved(tmp_path, *CUBE.swapaxes(0, 1)), TWO), STREAMS)
    assert_holds(opened(saved(tmp_path, *CUBE), axes=["channel", "pulse", "sample"]), STREAMS)
    timed = [each for n, frame in enumerate(np.split(ROWS, CPIS)) for each in ([n / 10], frame)]
    assert_holds(opened(saved(tmp_path, *timed)), X)


def test_bytes_after_the_last_save_are_counted(tmp_path):
    path = saved(tmp_path, ROWS)
    path.write_bytes(path.read_bytes() + b"\x93NUMPY\x01")
    assert opened(path).bytes_left_over == 7


def test_records_and_wide_integers_are_samples(tmp_path):
    for names, is_swapped in ((("re", "im"), False), (("Q", "I"), True)):
        pairs = np.ascontiguousarray(FIVE[0, ..., :: -1 if is_swapped else 1]).ravel()
        found = opened(saved(tmp_path, pairs.view([(name, "<i2") for name in names])))
        assert is_decoded(found) == is_swapped
        assert_holds(found, X)
    assert_holds(opened(saved(tmp_path, FIVE[0].reshape(-1, 2).astype(np.int64))), X * 2**15)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", ["C", "F"])
def test_an_npz_gives_the_array_that_could_be_the_samples(tmp_path, save, order):
    cube = np.asarray(CUBE, order=order)
    save(tmp_path / "a.npz", cube=cube, time=np.arange(8192.0), rate=1e7, who="me")
    found = opened(tmp_path / "a.npz")
    assert is_decoded(found) == (save is np.savez_compressed or order == "F")
    assert_holds(found.between(4000), STREAMS[:, 4000:])
    assert_holds(found, STREAMS)


def test_several_variables_are_listed_and_chosen_by_name(tmp_path):
    path = tmp_path / "a.npz"
    frames = {f"frame{n + 8}": frame for n, frame in enumerate(np.split(ROWS, CPIS))}
    np.savez(path, before=ROWS, after=CUBE[1], x=ROWS.real, y=ROWS.imag, **frames)
    with pytest.raises(InputError, match=r'"before" \(64, 128\), "after" .*\[input\] variable'):
        opened(path)
    with pytest.raises(InputError, match=r'no array "later".*"before"'):
        opened(path, variable="later")
    assert_holds(opened(path, variable="after"), STREAMS[1])
    assert_holds(opened(path, variable=["x", "y"]), X)
    assert_holds(opened(path, variable=["before", "after"], radar=TWO), STREAMS)
    assert_holds(opened(path, variable="frame*"), X)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize(
    "variables",
    [
        {"iq": ROWS.T.astype(complex), "t": np.arange(8192.0), "fs": 1e7, "note": "words"},
        {"capture": {"fs": 1e7, "adc": {"data": ROWS}}},
        {"I": stored(ROWS.real).T, "Q": stored(ROWS.imag).T},
        {"x": X[:, None]},
    ],
    ids=["among others", "in a struct", "I and Q apart", "a column"],
)
def test_a_mat_file_gives_its_samples(tmp_path, variables, compress):
    pytest.importorskip("scipy.io").savemat(tmp_path / "a.mat", variables, do_compression=compress)
    assert_holds(opened(tmp_path / "a.mat"), X)


def test_a_square_matlab_matrix_needs_its_axes(tmp_path):
    pytest.importorskip("scipy.io").savemat(tmp_path / "a.mat", {"x": CUBE.reshape(WINDOW, -1).T})
    with pytest.raises(InputError, match=r'\["pulse", "sample"\] or \["sample", "pulse"\]'):
        opened(tmp_path / "a.mat")
    assert_holds(opened(tmp_path / "a.mat", axes=["sample", "pulse"]), STREAMS.ravel())


@pytest.mark.parametrize("compression", [None, "gzip"])
@pytest.mark.parametrize("is_matlab", [False, True])
def test_hdf5_is_read_in_place_unless_it_is_in_chunks(tmp_path, is_matlab, compression):
    h5py, path = pytest.importorskip("h5py"), tmp_path / "a.dat"
    data = stored(CUBE).view([("real", "<i2"), ("imag", "<i2")]) if is_matlab else CUBE
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("radar/iq", data=data, compression=compression)
        file["radar/name"], file["radar/time"] = "mine", np.arange(64.0)
    if is_matlab:
        with path.open("r+b") as file:
            file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    axes = ["channel", "pulse", "sample"][:: -1 if is_matlab else 1]
    for found in (opened(path, TWO), opened(path, variable="/radar/iq", axes=axes)):
        assert is_decoded(found) == bool(compression)
        assert_holds(found, STREAMS)


@pytest.mark.parametrize("ending", [".mat", ".h5", ".npz"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, ending):
    path = tmp_path / f"a{ending}"
    if ending == ".h5":
        with pytest.importorskip("h5py").File(path, "w") as file:
            file["x"] = ROWS
    elif ending == ".mat":
        pytest.importorskip("scipy.io").savemat(path, {"x": ROWS})
    else:
        np.savez(path, x=ROWS)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(InputError, match=f"a{ending}: (can't be read as|is a damaged)"):
        opened(path)


def test_a_library_that_is_missing_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    (tmp_path / "a.h5").write_bytes(b"\x89HDF\r\n\x1a\n")
    with pytest.raises(InputError, match="needs h5py"):
        opened(tmp_path / "a.h5")


ONE_CPI = X[: PULSES * WINDOW]


def written(folder, head, row, name="a.csv"):
    lines = (row.format(n=n, i=x.real, q=x.imag) for n, x in enumerate(ONE_CPI.tolist()))
    (folder / name).write_text(head + "".join(lines), encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("", "{i},{q}\n"),
        ("\ufeffScope 3, 10 MS/s\r\n\r\nTime (s),Q,I\r\n", "{n}e-7,{q},{i},\r\n"),
        ("# saved by a script\n", "  {n}   {i:.9e}\t{q:.9e}\n\n"),
        ('"real";"imag"\n', '"{i}";"{q}"\n'),
        ("when,a,b\n", "2025-06-01 12:00:00,{i},{q}\n"),
        ("0,1\n", "{i},{q}\n"),
        (",0,1\n", "{n},{i},{q}\n"),
        ("I,Q,remark\n", "{i},{q},fine\n"),
        ("", "{i}{q:+}i\n"),
        ("", " ({i}{q:+}j)\n"),
    ],
)
def test_text_gives_its_samples_however_it_is_set_out(tmp_path, monkeypatch, head, row):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 9000)
    found = opened(written(tmp_path, head, row, "a.dat" if "#" in head else "a.txt"))
    assert_holds(found, ONE_CPI)
    assert_holds(found.between(700, 1500), ONE_CPI[700:1500])


@pytest.mark.parametrize("delimiter", ";\t ")
def test_text_may_have_decimal_commas(tmp_path, delimiter):
    path = written(tmp_path, "", "{i}" + delimiter + "{q}\n")
    path.write_text(path.read_text().replace(".", ","))
    assert_holds(opened(path), ONE_CPI)


def test_text_may_hold_channels_or_a_pulse_on_each_line(tmp_path):
    path = written(tmp_path, "I0,Q0,I1,Q1\n", "{i},{q},{q},{i}\n")
    assert_holds(opened(path), [ONE_CPI, 1j * ONE_CPI.conj()])
    assert_holds(opened(path, variable=["q1", 2]), ONE_CPI)
    np.savetxt(path, ROWS)
    assert_holds(opened(path), X)


@pytest.mark.parametrize(
    ("head", "row", "tail", "words"),
    [
        ("a,b,c\n", "{i},{q},{q}\n", "", r"columns a, b, c; set \[input\] variable"),
        ("I,Q\n", "{i},{q}\n", "0.5,oops\n", "'0.5,oops' in line 2050"),
        ("I,Q\n", "{i},{q}\n", "1,2,3\n", "'1,2,3' in line 2050"),
        ("I,Q\nn/a,0.5\n", "{i},{q}\n", "", "'n/a,0.5' in line 2"),
        ("", "1.250;70\n", "", "or mark thousands"),
        ("", "0,0{n}\n", "", "comma may be a decimal one"),
        ("", "1,250;7\n", "", "or mark thousands"),
        ("", "no numbers\n", "", "has no row of numbers"),
    ],
)
def test_text_that_is_unsure_or_broken_is_refused(tmp_path, head, row, tail, words):
    path = written(tmp_path, head, row)
    path.write_text(path.read_text() + tail)
    with pytest.raises(InputError, match=words):
        opened(path)


@pytest.mark.parametrize("piece_bytes", [decoded.PIECE_BYTES, 10_000], ids=["small", "large"])
def test_a_decoded_array_gives_the_same_detections(tmp_path, backend, monkeypatch, piece_bytes):
    expected = run_program(write_cube(tmp_path), out=tmp_path / "plain", backend=backend)
    monkeypatch.setattr(decoded, "PIECE_BYTES", piece_bytes)
    monkeypatch.setattr(npy, "MOST_READERS", 2)
    np.savez_compressed(tmp_path / "a.npz", CUBE)
    description = write_description(tmp_path, input={"path": "a.npz"})
    source = gpuradar.Radar(description).source()
    assert isinstance(source, decoded.DecodedSource) == (piece_bytes < CUBE.nbytes)
    lanes = ("--devices", "cpu,cpu") if backend == "cpu" else ()
    done = run_program(description, "--start-cpi", 1, *lanes, backend=backend)
    assert (done.status, done.lines()) == (0, expected.lines([1, 2, 3]))


def test_a_large_array_is_decoded_a_piece_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(decoded, "PIECE_BYTES", 4096)
    found = opened(saved(tmp_path, np.asfortranarray(ROWS)))
    (extent,) = found.streams[0]
    pieces = list(decoded._pieces((extent,), found.step, 512))
    assert [(first, len(piece)) for first, piece in pieces] == [(512 * n, 512) for n in range(16)]
    assert np.array_equal(np.concatenate([p for _, p in pieces]).view("<c8").T, read_samples(found))


@pytest.mark.parametrize(
    ("array", "axes"),
    [
        (CUBE.swapaxes(0, 1), None),
        (FIVE, NAMES),
        (FIVE.swapaxes(0, 1), np.array(NAMES)[[1, 0, 2, 3, 4]].tolist()),
    ],
)
def test_process_takes_the_same_arrays(backend, array, axes):
    expected = gpuradar.process(RADAR, CUBE, backend=backend).maps
    assert np.array_equal(gpuradar.process(RADAR, array, axes=axes, backend=backend).maps, expected)
