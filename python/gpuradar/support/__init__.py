# SPDX-License-Identifier: GPL-3.0-or-later
"""What every other package may use: errors, files, limits and faults."""
