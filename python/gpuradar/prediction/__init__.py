# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_predict.py: the probability of detection against range and speed."""
