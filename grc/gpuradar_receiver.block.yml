# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_receiver
label: Radar Receiver
category: '[GPU Radar]/Stages'
flags: [python]

parameters:
-   id: face
    label: ${ faces.of_stage('receiver', locals()) }
    category: Summary
    dtype: enum
    options: [radar]
    option_labels: [from the Radar]
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: backend
    label: Back end
    dtype: enum
    default: auto
    options: [auto, cuda, cpu]
    option_labels: [Auto, CUDA, CPU]
-   id: devices
    label: Devices
    dtype: raw
    default: '[]'
    hide: ${ 'none' if devices else 'part' }
-   id: split
    label: Split among devices
    dtype: enum
    default: cpi
    options: [cpi, range]
    option_labels: [By CPI, By range]
    hide: ${ 'none' if devices else 'all' }
-   id: maps
    label: Map outputs
    dtype: enum
    default: none
    options: [none, maps, thresholds, profiles]
    option_labels: [None, Maps, Maps and thresholds, 'Maps, thresholds and profiles']
    hide: part
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.receiver
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['plots'].dtype }
    vlen: ${ ports(locals())['plots'].vlen }
    optional: True
-   label: detections
    domain: stream
    dtype: ${ ports(locals())['detections'].dtype }
    vlen: ${ ports(locals())['detections'].vlen }
    optional: True
-   label: map
    domain: stream
    dtype: ${ ports(locals())['maps'].dtype }
    vlen: ${ ports(locals())['maps'].vlen }
    multiplicity: ${ ports(locals())['maps'].count }
    optional: True
    hide: ${ maps == 'none' }
-   label: threshold
    domain: stream
    dtype: ${ ports(locals())['threshold'].dtype }
    vlen: ${ ports(locals())['threshold'].vlen }
    multiplicity: ${ ports(locals())['threshold'].count }
    optional: True
    hide: ${ maps not in ('thresholds', 'profiles') }
-   label: profiles
    domain: stream
    dtype: complex
    vlen: ${ ports(locals())['maps'].vlen }
    optional: True
    hide: ${ maps != 'profiles' }

asserts:
- ${ len(devices) <= 64 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.receiver(${radar}, '${backend}', ${devices}, '${split}',
            maps=${maps != 'none'}, thresholds=${maps in ('thresholds', 'profiles')},
            profiles=${maps == 'profiles'})

documentation: |-
    The whole chain of a Radar block: framer, DDC, beamformer, pulse compression, MTI, MTD, \
    CFAR, clutter map, plot extraction and monopulse, as far as the Radar has them, for each of \
    its PRFs. The inputs are sample streams. Plots and detections come out as one report for each CPI, for sinks and \
    displays. Outputs may be left open. For targets and tracks, connect the plots to a Target \
    Former, and that to a Tracker.

    Devices lists a lane for each entry, such as [0, 1, 2, 3] or [0, 'cpu']; empty gives one. \
    Splitting by CPI deals whole CPIs to the lanes. Splitting by range shares each CPI, and each \
    report's capacity, among them.

    Put sliders for Pfa, the waveform, the beam weights and the clutter map's freeze in the \
    Radar block.

file_format: 1
