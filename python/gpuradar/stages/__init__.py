# SPDX-License-Identifier: GPL-3.0-or-later
"""The table of stages, and a module for each with its keys, its checks and its row."""
