# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a sensor's configuration, as its vendor's software writes it, into a description."""

from .opening import description_of, frames_of, is_config

__all__ = ["description_of", "frames_of", "is_config"]
