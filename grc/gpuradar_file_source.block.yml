# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_file_source
label: Recording Source
category: '[GPU Radar]/Sources'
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
    label: ${ faces.of_stage('source', locals()) }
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
-   id: path
    label: Recording
    dtype: file_open
    default: ''
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: sample_rate
    label: 'Sample rate (Hz, 0: as recorded)'
    dtype: real
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.file_source
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

outputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ sample_rate >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.recording_source(${path}, ${sample_rate}, backend='cpu')
        % else:
        ${radar}.source()
        % endif

documentation: |-
    Streams a recording's samples as they are stored, as fast as they are taken, with rx_time \
    tags at its start and after its gaps. From a Radar whose Source is Recording it reads any \
    format that a description's [input] does, and fits that Radar's receiver or framer. By hand \
    it opens a file that describes itself; give the Pulse Framer the file's format. Add a \
    Throttle to watch a replay in real time.

file_format: 1
