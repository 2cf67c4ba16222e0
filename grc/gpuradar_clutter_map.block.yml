# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_clutter_map
label: Clutter Map Detector
category: '[GPU Radar]/Detection'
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
    label: ${ faces.of_stage('clutter_map', locals()) }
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
    default: radar.layouts['slow_mtd']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: pfa
    label: Clutter map Pfa
    dtype: real
    default: 1e-6
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: weight
    label: Weight of a scan
    dtype: real
    default: '0.125'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: doppler_bins
    label: Doppler bins (each side)
    dtype: int
    default: '2'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: censor_scans
    label: Censor for (scans)
    dtype: int
    default: '8'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: freeze_after_scans
    label: 'Freeze after (scans, 0: never)'
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: antenna
    label: Antenna pointing
    dtype: raw
    default: gpuradar.antenna()
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: capacity
    label: 'Report capacity (0: auto)'
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: frozen
    label: Frozen
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: backend
    label: Back end
    category: Placement
    dtype: enum
    default: auto
    options: [auto, cuda, cpu]
    option_labels: [Auto, CUDA, CPU]
    hide: part
-   id: device
    label: CUDA device
    category: Placement
    dtype: int
    default: '0'
    hide: part
-   id: lane
    label: Lane
    category: Placement
    dtype: int
    default: '0'
    hide: part
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.clutter_map
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: map
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: detections
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ settings == 'radar' or 0 < pfa <= 0.5 }
- ${ settings == 'radar' or 0 < weight <= 1 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.clutter_map(${layout}, pfa=${pfa}, weight=${weight},
            doppler_bins=${doppler_bins}, censor_scans=${censor_scans},
            freeze_after_scans=${freeze_after_scans}, antenna=${antenna}, capacity=${capacity},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.clutter_map(${radar}.layouts['slow_mtd'],
            backend='${backend}', device=${device}, lane=${lane})
        % endif
        % if settings == 'own':
        self.${id}.set_frozen(${frozen})
        % endif
    callbacks:
    - |-
        % if settings == 'own':
        companion.attempt(self.${id}.set_pfa, ${pfa})
        % endif
    - |-
        % if settings == 'own':
        companion.attempt(self.${id}.set_frozen, ${frozen})
        % endif

documentation: |-
    Detects slow and crossing targets by comparing each cell near zero Doppler with its own \
    past, for each beam position. Feed it from an MTD block whose Role is "For the clutter map", \
    and join its reports to the CFAR's with a Report Joiner. Pfa and Frozen can change while \
    running; a frozen map detects but doesn't learn. A scan is one visit of the beam to a \
    position, or one CPI where the beam never moves.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
