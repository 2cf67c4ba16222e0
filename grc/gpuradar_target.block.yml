# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_target
label: Simulated Target
category: '[GPU Radar]/Sources'
flags: [show_id, python]

parameters:
-   id: placed_by
    label: Placed by
    dtype: enum
    default: range
    options: [range, position]
    option_labels: [Range and azimuth, East and north]
    hide: part
-   id: range_m
    label: Range (m)
    dtype: real
    default: '5000'
    hide: ${ 'none' if placed_by == 'range' else 'all' }
-   id: range_rate_mps
    label: Range rate (m/s)
    dtype: real
    default: '-40'
    hide: ${ 'none' if placed_by == 'range' else 'all' }
-   id: azimuth_deg
    label: Azimuth (deg)
    dtype: real
    default: '0'
    hide: ${ 'none' if placed_by == 'range' else 'all' }
-   id: elevation_deg
    label: Elevation (deg)
    dtype: real
    default: '0'
    hide: ${ 'part' if placed_by == 'range' else 'all' }
-   id: east_m
    label: East (m)
    dtype: real
    default: '3000'
    hide: ${ 'none' if placed_by == 'position' else 'all' }
-   id: north_m
    label: North (m)
    dtype: real
    default: '4000'
    hide: ${ 'none' if placed_by == 'position' else 'all' }
-   id: height_m
    label: Height (m)
    dtype: real
    default: '0'
    hide: ${ 'part' if placed_by == 'position' else 'all' }
-   id: east_mps
    label: Eastward (m/s)
    dtype: real
    default: '0'
    hide: ${ 'none' if placed_by == 'position' else 'all' }
-   id: north_mps
    label: Northward (m/s)
    dtype: real
    default: '-50'
    hide: ${ 'none' if placed_by == 'position' else 'all' }
-   id: turn_deg_s
    label: Turn (deg/s)
    dtype: real
    default: '0'
    hide: ${ 'part' if placed_by == 'position' else 'all' }
-   id: sized_by
    label: Strength by
    dtype: enum
    default: snr
    options: [snr, rcs]
    option_labels: [SNR, Radar cross-section]
    hide: part
-   id: snr_db
    label: SNR (dB)
    dtype: real
    default: '25'
    hide: ${ 'none' if sized_by == 'snr' else 'all' }
-   id: rcs_m2
    label: RCS (m²)
    dtype: real
    default: '1'
    hide: ${ 'none' if sized_by == 'rcs' else 'all' }
-   id: swerling
    label: 'Swerling case (0: steady)'
    dtype: int
    default: '0'
    hide: part
-   id: start_time
    label: Appears at (s)
    dtype: real
    default: '0'
    hide: part
-   id: end_time
    label: 'Leaves at (s, 0: never)'
    dtype: real
    default: '0'
    hide: part
-   id: rotor_rps
    label: 'Rotor (turns/s, 0: none)'
    dtype: real
    default: '0'
    hide: part
-   id: blades
    label: Blades
    dtype: int
    default: '2'
    hide: ${ 'part' if rotor_rps else 'all' }
-   id: blade_length_m
    label: Blade length (m)
    dtype: real
    default: '0.12'
    hide: ${ 'part' if rotor_rps else 'all' }

value: ${ companion.target_of(locals()) }

templates:
    imports: from gnuradio.gpuradar import companion
    var_make: |-
        self.${id} = ${id} = companion.target_of({
            'placed_by': '${placed_by}', 'range_m': ${range_m},
            'range_rate_mps': ${range_rate_mps}, 'azimuth_deg': ${azimuth_deg},
            'elevation_deg': ${elevation_deg}, 'east_m': ${east_m}, 'north_m': ${north_m},
            'height_m': ${height_m}, 'east_mps': ${east_mps}, 'north_mps': ${north_mps},
            'turn_deg_s': ${turn_deg_s}, 'sized_by': '${sized_by}', 'snr_db': ${snr_db},
            'rcs_m2': ${rcs_m2}, 'swerling': ${swerling}, 'start_time': ${start_time},
            'end_time': ${end_time}, 'rotor_rps': ${rotor_rps}, 'blades': ${blades},
            'blade_length_m': ${blade_length_m}})
    callbacks:
    - |-
        companion.attempt(self.set_${id}, lambda: companion.target_of({
            'placed_by': '${placed_by}', 'range_m': ${range_m},
            'range_rate_mps': ${range_rate_mps}, 'azimuth_deg': ${azimuth_deg},
            'elevation_deg': ${elevation_deg}, 'east_m': ${east_m}, 'north_m': ${north_m},
            'height_m': ${height_m}, 'east_mps': ${east_mps}, 'north_mps': ${north_mps},
            'turn_deg_s': ${turn_deg_s}, 'sized_by': '${sized_by}', 'snr_db': ${snr_db},
            'rcs_m2': ${rcs_m2}, 'swerling': ${swerling}, 'start_time': ${start_time},
            'end_time': ${end_time}, 'rotor_rps': ${rotor_rps}, 'blades': ${blades},
            'blade_length_m': ${blade_length_m}}))

documentation: |-
    A target for a Radar whose Source is Simulation. List its ID in the Radar's Targets, as in \
    [plane, drone]. A positive range rate recedes.

    The fields may hold variables, parameters and sliders. A change takes effect between two \
    CPIs. A target whose place or speed is changed starts again from its place.

file_format: 1
