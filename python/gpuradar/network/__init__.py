# SPDX-License-Identifier: GPL-3.0-or-later
"""The ZeroMQ link between two flowgraphs."""
