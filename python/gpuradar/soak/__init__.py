# SPDX-License-Identifier: GPL-3.0-or-later
"""The endurance test behind radar_soak.py."""
