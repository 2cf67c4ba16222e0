# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_stream_ddc
label: Stream DDC
category: '[GPU Radar]/Stages'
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
    label: ${ faces.of_stage('ddc', locals()) }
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
-   id: sample_rate
    label: Sample rate (Hz)
    dtype: real
    default: 40e6
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: if_frequency
    label: IF (Hz)
    dtype: real
    default: 70e6
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: decimation
    label: Decimation
    dtype: int
    default: '4'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: bandwidth
    label: 'Bandwidth (Hz, 0: auto)'
    dtype: real
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: taps
    label: Low-pass taps
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: type
    label: Input type
    dtype: enum
    default: float32
    options: [complex64, float32, int16, complex_int16]
    option_labels: [Complex float, Real float, Real int16, Complex int16]
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: channels
    label: Channels
    dtype: int
    default: '1'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: sweep
    label: FMCW sweep
    dtype: enum
    default: none
    options: [none, up, down]
    option_labels: [None, Up, Down]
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
    default: companion.ports.stream_ddc
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: IF
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: baseband
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ settings == 'radar' or decimation >= 1 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.stream_ddc(sample_rate=${sample_rate}, if_frequency=${if_frequency},
            decimation=${decimation}, bandwidth=${bandwidth}, taps=${taps}, type='${type}',
            channels=${channels}, sweep='${sweep}',
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.stream_ddc(backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Digital down-conversion of a plain stream of samples: mixes the IF to zero, low-passes and \
    decimates, with no delay. From a Radar it takes the sample rate, the type, the channels and \
    the DDC's settings. For receive windows, use Pulse DDC. To frame this block's output, give \
    the Pulse Framer radar.layouts['ddc'], so that later stages allow for the decimation.

file_format: 1
