# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_range_merger
label: Range Merger
category: '[GPU Radar]/Stages'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: own
    options: [own]
    hide: all
-   id: layouts
    label: Input layouts
    dtype: raw
    default: "[radar.layouts['mtd']]"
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
    default: companion.ports.range_merger
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: lane
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: map
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ len(layouts) >= 1 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.range_merger(${layouts}, backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Makes whole maps of the parts that lanes have searched. The inputs are the ports of the \
    nearest lane, then of the next; the layouts are their MTD blocks' output layouts, which GRC \
    needs to be of one size. It is for lanes wired by hand: the Radar Receiver splits and merges \
    by itself.

file_format: 1
