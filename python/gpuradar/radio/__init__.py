# SPDX-License-Identifier: GPL-3.0-or-later
"""A live radar: the USRP as a source, and its calibration. Calibration needs no UHD."""
