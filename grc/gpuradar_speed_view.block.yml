# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_speed_view
label: QT GUI Speed View
category: '[GPU Radar]/Displays'
flags: [python]

parameters:
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: seconds
    label: Time shown (s)
    dtype: real
    default: '10'
-   id: title
    label: Title
    dtype: string
    default: Speed against time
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

asserts:
- ${ seconds > 0 }
- ${ interval >= 0.01 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar import displays
    make: |-
        displays.speed_view(${radar}.layouts['maps'], ${radar}.layouts['plots'], ${seconds},
            ${title}, ${interval}, backend='${backend}', device=${device}, lane=${lane})
        ${gui_hint() % f'self.{id}.widget'}

documentation: |-
    A CW radar's spectra against time, in m/s or in Hz without a carrier frequency, with its \
    plots as red dots. Connect a Radar Receiver's map and plots to it.

    It draws the newest spectrum from a timer, and skips the rest, so it never holds back the chain.

file_format: 1
