# SPDX-License-Identifier: GPL-3.0-or-later
"""Jammers and a moving platform's clutter at a line array, with their true covariances, and
adaptive weights in float64."""

import numpy as np
from harness import noise


def steering(elements, degrees):
    """Half a wavelength apart."""
    return np.exp(1j * np.pi * np.arange(elements) * np.sin(np.radians(degrees)))


def jammed(shape, jammers, seed=0):
    """[CPI, element, pulse, cell] and its covariance. A jammer is its degrees and its dB."""
    x, covariance = noise(shape, seed).astype(complex), np.eye(shape[1], dtype=complex)
    for index, (degrees, db) in enumerate(jammers):
        way = steering(shape[1], degrees) * 10 ** (db / 20)
        x += way[:, None, None] * noise((shape[0], 1, *shape[2:]), 1000 * seed + index + 500)
        covariance += np.outer(way, way.conj())
    return x.astype(np.complex64), covariance


def ridge(shape, db, seed=0, patches=181):
    """A side-looking array's clutter, whose Doppler is the PRF times half the sine of its angle.
    Also its covariance, by pulse and then element."""
    cpis, elements, pulses, cells = shape
    sines = np.sin(np.radians(np.linspace(-90, 90, patches)))
    phases = np.add.outer(np.arange(pulses), np.arange(elements)).ravel()
    ways = np.exp(1j * np.pi * np.outer(phases, sines)) * 10 ** (db / 20) / np.sqrt(patches)
    x = ways @ noise((cpis, patches, cells), seed + 500)
    x = x.reshape(cpis, pulses, elements, cells).transpose(0, 2, 1, 3) + noise(shape, seed)
    return x.astype(np.complex64), ways @ ways.conj().T + np.eye(len(ways))


def loss_db(weights, covariance, way):
    """Of the SINR, against that of the weights from the true covariance."""
    got = abs(np.vdot(weights, way)) ** 2 / np.vdot(weights, covariance @ weights).real
    return 10 * np.log10(np.vdot(way, np.linalg.solve(covariance, way)).real / got)


def trained_on(x):
    """MVDR's snapshots of one short CPI, without the cells that stand out."""
    x = np.diff(x.astype(complex), 2, axis=1) / 6**0.5
    limit = 1 + 5 / np.sqrt(x[..., 0].size / 2)
    for _ in range(2):
        flat = x.reshape(len(x), -1)
        whitened = np.linalg.solve(np.linalg.cholesky(flat @ flat.conj().T), flat)
        powers = np.sum(abs(whitened.reshape(x.shape)) ** 2, axis=(0, 1))
        x = x[..., powers <= limit * np.median(powers)]
    return x.reshape(len(x), -1)


def mvdr(snapshots, quiescent, loading_db):
    """From [element, snapshot] with no outlier among them, as [beam, element]."""
    x = snapshots.astype(complex)
    covariance = x @ x.conj().T / x.shape[1]
    pivots = np.sort(abs(np.linalg.cholesky(covariance).diagonal()) ** 2)
    loading = pivots[len(x) // 4] * 10 ** (loading_db / 10) * np.eye(len(x))
    solved = np.linalg.solve(covariance + loading, quiescent.T).T
    gains = np.sum(abs(quiescent) ** 2, axis=1) / np.sum(solved * quiescent.conj(), axis=1).real
    return solved * gains[:, None]


def stap(snapshots, quiescent, shape, loading_db):
    """From one row's [bin × element, cell], whose bins' noise has the covariance `shape`. The
    weights are for unit power out."""
    x = snapshots.astype(complex)
    covariance, unit = x @ x.conj().T / x.shape[1], np.kron(shape, np.eye(len(x) // len(shape)))
    pivots = [abs(np.linalg.cholesky(each).diagonal()) ** 2 for each in (covariance, unit)]
    loading = np.sort(pivots[0] / pivots[1])[len(x) // 4] * 10 ** (loading_db / 10) * unit
    solved = np.linalg.solve(covariance + loading, quiescent)
    return solved / np.sqrt(np.vdot(solved, covariance @ solved).real)
