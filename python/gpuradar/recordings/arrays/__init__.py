# SPDX-License-Identifier: GPL-3.0-or-later
"""Arrays as people save them. Each format's module lists a file's variables; `choosing` finds the
one with the samples, `axes` names its axes, and `layout` makes a recording of it."""
