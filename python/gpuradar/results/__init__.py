# SPDX-License-Identifier: GPL-3.0-or-later
"""A run's result folder, and the files that Python writes in it."""
