# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_clutter
label: Simulated Clutter
category: '[GPU Radar]/Sources'
flags: [show_id, python]

parameters:
-   id: cnr_db
    label: Over the noise (dB)
    dtype: real
    default: '40'
-   id: width_mps
    label: Width (m/s rms)
    dtype: real
    default: '0.3'
-   id: range_rate_mps
    label: Range rate (m/s)
    dtype: real
    default: '0'
-   id: min_range_m
    label: From (m)
    dtype: real
    default: '0'
    hide: part
-   id: max_range_m
    label: 'To (m, 0: no end)'
    dtype: real
    default: '0'
    hide: part
-   id: extent
    label: Azimuths
    dtype: enum
    default: all
    options: [all, sector]
    option_labels: [All round, A sector]
    hide: part
-   id: from_deg
    label: From (deg)
    dtype: real
    default: '0'
    hide: ${ 'none' if extent == 'sector' else 'all' }
-   id: to_deg
    label: Clockwise to (deg)
    dtype: real
    default: '90'
    hide: ${ 'none' if extent == 'sector' else 'all' }
-   id: distribution
    label: Distribution
    dtype: enum
    default: rayleigh
    options: [rayleigh, k, weibull]
    option_labels: [Rayleigh, K, Weibull]
-   id: shape
    label: Shape
    dtype: real
    default: '1'
    hide: ${ 'none' if distribution != 'rayleigh' else 'all' }

value: ${ companion.clutter_of(locals()) }

templates:
    imports: from gnuradio.gpuradar import companion
    var_make: |-
        self.${id} = ${id} = companion.clutter_of({
            'cnr_db': ${cnr_db}, 'width_mps': ${width_mps}, 'range_rate_mps': ${range_rate_mps},
            'min_range_m': ${min_range_m}, 'max_range_m': ${max_range_m}, 'extent': '${extent}',
            'from_deg': ${from_deg}, 'to_deg': ${to_deg}, 'distribution': '${distribution}',
            'shape': ${shape}})
    callbacks:
    - |-
        companion.attempt(self.set_${id}, lambda: companion.clutter_of({
            'cnr_db': ${cnr_db}, 'width_mps': ${width_mps}, 'range_rate_mps': ${range_rate_mps},
            'min_range_m': ${min_range_m}, 'max_range_m': ${max_range_m}, 'extent': '${extent}',
            'from_deg': ${from_deg}, 'to_deg': ${to_deg}, 'distribution': '${distribution}',
            'shape': ${shape}}))

documentation: |-
    Ground, sea or rain for a Radar whose Source is Simulation. List its ID in the Radar's \
    Clutter, as in [ground, rain]. A smaller shape gives spikier clutter.

    The fields may hold variables, parameters and sliders. A change takes effect between two \
    CPIs.

file_format: 1
