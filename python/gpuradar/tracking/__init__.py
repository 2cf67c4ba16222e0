# SPDX-License-Identifier: GPL-3.0-or-later
"""The tracker's keys, and radar_track.py, which runs it alone on a targets.csv."""
