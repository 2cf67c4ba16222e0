# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_target_former
label: Target Former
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
    label: ${ faces.of_stage('target_former', locals()) }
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
    default: radar.layouts['plots']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: antenna
    label: Antenna pointing
    dtype: raw
    default: gpuradar.antenna()
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: beamwidth_deg
    label: 'Beamwidth (deg, 0: unknown)'
    dtype: real
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: max_range_m
    label: 'Unfold range to (m, 0: not at all)'
    dtype: real
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: max_speed_mps
    label: 'Unfold speed to (m/s, 0: not at all)'
    dtype: real
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: agree
    label: 'PRFs that must agree (0: the usual)'
    dtype: int
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: min_plots
    label: Fewest plots
    dtype: int
    default: '1'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: size_m
    label: Object size (m)
    dtype: real
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.target_former
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

outputs:
-   label: targets
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ settings == 'radar' or min_plots >= 1 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.target_former(${layout}, ${antenna}, ${beamwidth_deg}, ${max_range_m},
            ${max_speed_mps}, ${agree}, ${min_plots}, ${size_m}, backend='cpu')
        % else:
        ${radar}.target_former(${radar}.input_of('target_former'), backend='cpu')
        % endif

documentation: |-
    Makes one target of all the plots of one object in one look, across CPIs, beams and PRFs, \
    and unfolds its range and speed. A target is sent once the beam has left it. It takes the \
    Radar Receiver's plots.

    Settings: "From the Radar" takes everything from a Radar block. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

file_format: 1
