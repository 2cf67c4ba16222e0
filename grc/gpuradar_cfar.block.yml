# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_cfar
label: CFAR Detector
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
    label: ${ faces.of_stage('cfar', locals()) }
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
    default: radar.layouts['mtd']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: kind
    label: CFAR
    dtype: enum
    default: go
    options: [ca, go, so, os]
    option_labels: [Cell averaging, Greatest of, Smallest of, Order statistic]
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: pfa
    label: Pfa
    dtype: real
    default: 1e-6
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: train_range
    label: 'Range training (cells each side, None: by the pulse)'
    dtype: raw
    default: None
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: guard_range
    label: 'Range guard (cells each side, None: by the pulse)'
    dtype: raw
    default: None
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: train_doppler
    label: Doppler training (cells each side)
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: guard_doppler
    label: Doppler guard (cells each side)
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: multiplier
    label: Multiplier
    dtype: enum
    default: exact
    options: [exact, textbook]
    option_labels: [Exact, Textbook]
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: os_rank
    label: OS rank (fraction)
    dtype: real
    default: '0.75'
    hide: ${ 'part' if settings == 'own' and kind == 'os' else 'all' }
-   id: capacity
    label: 'Report capacity (0: auto)'
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: spiky_clutter
    label: Spiky clutter
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: min_speed_mps
    label: Minimum speed (m/s)
    dtype: real
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: antenna
    label: Antenna, for zones
    dtype: raw
    default: gpuradar.antenna()
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: mask
    label: Mask output
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part
-   id: threshold
    label: Threshold output
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part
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
    default: companion.ports.cfar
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
# GNU Radio can't skip a port, so thresholds without masks take the masks' place.
-   label: mask/thr
    domain: stream
    dtype: ${ ports(locals())['first'].dtype }
    vlen: ${ ports(locals())['first'].vlen }
    multiplicity: ${ ports(locals())['first'].count }
    hide: ${ not (mask or threshold) }
-   label: threshold
    domain: stream
    dtype: ${ ports(locals())['threshold'].dtype }
    vlen: ${ ports(locals())['threshold'].vlen }
    multiplicity: ${ ports(locals())['threshold'].count }
    hide: ${ not (mask and threshold) }

asserts:
- ${ settings == 'radar' or 0 < pfa <= 0.5 }
- ${ settings == 'radar' or train_range != 0 or train_doppler > 0 }
- ${ settings == 'radar' or min_speed_mps >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.cfar(${layout}, kind='${kind}', pfa=${pfa}, train_range=${train_range},
            guard_range=${guard_range}, train_doppler=${train_doppler},
            guard_doppler=${guard_doppler}, multiplier='${multiplier}', os_rank=${os_rank},
            capacity=${capacity}, mask=${mask}, threshold=${threshold},
            spiky_clutter=${spiky_clutter}, min_speed_mps=${min_speed_mps}, antenna=${antenna},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.cfar(${radar}.layouts['maps'], mask=${mask}, threshold=${threshold},
            backend='${backend}', device=${device}, lane=${lane})
        % endif
    callbacks:
    - |-
        % if settings == 'own':
        companion.attempt(self.${id}.set_pfa, ${pfa})
        % endif

documentation: |-
    Constant-false-alarm-rate detection on power or complex maps. It gives one report of \
    detections for each CPI and, if asked, a mask and a threshold for each searched channel. The \
    exact multiplier allows for the correlation that windows and cancellers put between cells. \
    Pfa can change while running.

    Spiky clutter raises the threshold where the map's tail is heavier than noise's, so that Pfa \
    holds there too. Doppler rows under the minimum speed aren't searched.

    Zones are neither searched nor trained on. By hand, end the input layout with \
    .ignoring([gpuradar.zone(doppler_hz=[950, 1050])]). In the Radar, give More keys: \
    {'cfar': {'ignore': [{'doppler_hz': [950, 1050]}]}}.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
