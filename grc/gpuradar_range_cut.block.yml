# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_range_cut
label: QT GUI Range Cut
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
-   id: speed
    label: Range rate (m/s)
    dtype: raw
    default: None
-   id: title
    label: Title
    dtype: string
    default: Range cut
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
    default: companion.ports.maps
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
-   label: threshold
    domain: stream
    dtype: float
    vlen: ${ ports(locals())['in'].vlen }

asserts:
- ${ speed is None or abs(speed) >= 0 }
- ${ interval >= 0.01 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar import displays
    make: |-
        displays.range_cut(${layout if settings == 'own' else f"{radar}.layouts['maps']"},
            ${speed}, ${title}, ${interval},
            backend='${backend}', device=${device}, lane=${lane})
        ${gui_hint() % f'self.{id}.widget'}
    callbacks:
    - set_speed(${speed})

documentation: |-
    Power along range in one Doppler bin, under the CFAR's threshold. Range rate picks the \
    nearest bin, in Hz without a carrier frequency, and can be a slider. None follows the bin \
    whose peak stands highest against its threshold. The threshold comes from a CFAR Detector or \
    a Radar Receiver with that output on.

    It draws the newest data from a timer, and skips the rest, so it never holds back the chain.

    Give it the back end, device and lane of the block that feeds it, so that the map is shrunk \
    before it leaves the GPU.

file_format: 1
