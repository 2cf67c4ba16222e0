# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_range_doppler
label: QT GUI Range-Doppler Map
category: '[GPU Radar]/Displays'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: radar
    options: [radar, own]
    option_labels: [From the Radar, By hand]
    hide: part
-   id: radar
    label: Radar
    dtype: ${ 'string' if settings == 'own' else 'raw' }
    default: radar
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Map layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['mtd']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: marks
    label: Mark plots
    dtype: bool
    default: 'True'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part
-   id: plots_layout
    label: Plots layout
    dtype: ${ 'raw' if settings == 'own' and marks else 'string' }
    default: radar.layouts['plots']
    hide: ${ 'none' if settings == 'own' and marks else 'all' }
-   id: channel
    label: Channel of the plots
    dtype: int
    default: '0'
    hide: ${ 'part' if marks else 'all' }
-   id: span_db
    label: Colour span (dB)
    dtype: real
    default: '50'
-   id: level_rows
    label: Rows over their noise
    dtype: enum
    default: None
    options: [None, 'True', 'False']
    option_labels: [Behind a canceller, Always, Never]
    hide: part
-   id: title
    label: Title
    dtype: string
    default: Range-Doppler map
    hide: part
-   id: interval
    label: Update interval (s)
    dtype: real
    default: '0.1'
    hide: part
-   id: gui_hint
    label: GUI Hint
    dtype: gui_hint
    default: ''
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
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.marked_map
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
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['plots'].dtype }
    vlen: ${ ports(locals())['plots'].vlen }
    hide: ${ not marks }

asserts:
- ${ span_db > 0 }
- ${ channel >= 0 }
- ${ interval >= 0.01 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar import displays
    make: |-
        displays.range_doppler(${layout if settings == 'own' else f"{radar}.layouts['maps']"},
            ${None if not marks() else plots_layout if settings == 'own' else f"{radar}.layouts['plots']"},
            ${channel}, ${span_db}, ${title}, ${interval},
            level_rows=${level_rows},
            backend='${backend}', device=${device}, lane=${lane})
        ${gui_hint() % f'self.{id}.widget'}
    callbacks:
    - companion.attempt(self.${id}.set_span, ${span_db})

documentation: |-
    One channel's range-Doppler map in metres and m/s, or in Hz without a carrier frequency. \
    Plots of that channel are circled: red from the CFAR, yellow from the clutter map. The \
    colours start just under the map's median.

    It draws the newest data from a timer, and skips the rest, so it never holds back the chain.

    Give it the back end, device and lane of the block that feeds it, so that the map is shrunk \
    before it leaves the GPU.

file_format: 1
