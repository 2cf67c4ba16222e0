# SPDX-License-Identifier: GPL-3.0-or-later
"""A described radar as blocks: its chain, its lanes, and one run of it."""
