# SPDX-License-Identifier: GPL-3.0-or-later
"""How the keys of a TOML table are declared, read and refused."""
