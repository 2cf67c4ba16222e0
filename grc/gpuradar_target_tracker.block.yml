# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_target_tracker
label: Tracker
category: '[GPU Radar]/Tracking'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: radar
    options: [radar, own]
    option_labels: [From the Radar, By hand]
    hide: part
-   id: face
    label: ${ faces.of_stage('target_tracker', locals()) }
    category: Summary
    dtype: enum
    options: [radar]
    option_labels: [from the Radar]
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: radar
    label: Radar
    dtype: ${ 'string' if settings == 'own' else 'raw' }
    default: radar
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Input layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['targets']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: tracker
    label: Tracker settings
    dtype: raw
    default: "dict(look_s=4, range_sigma_m=30, azimuth_sigma_deg=0.15, range_rate_sigma_mps=2, max_speed_mps=300, max_turn_deg_s=10, max_acceleration_mps2=15, max_gap_s=80)"
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.target_tracker
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: targets
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

outputs:
-   label: tracks
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ settings == 'radar' or isinstance(tracker, dict) }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.target_tracker(${layout}, gpuradar.tracker_settings(**${tracker}), backend='cpu')
        % else:
        ${radar}.target_tracker(${radar}.input_of('target_tracker'), backend='cpu')
        % endif

documentation: |-
    Follows targets from look to look, and reports the confirmed tracks at the end of each. Its \
    settings are the keys of [tracker], and look_s, the time from one look to the next.

    Settings: "From the Radar" takes everything from a Radar block. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

file_format: 1
