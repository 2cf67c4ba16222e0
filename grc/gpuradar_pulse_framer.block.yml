# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_pulse_framer
label: Pulse Framer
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
    label: ${ faces.of_stage('pulse_framer', locals()) }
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
    default: radar.layouts['framer']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: format
    label: Stored format
    dtype: string
    default: ''
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: interleave
    label: Channels
    dtype: enum
    default: ports
    options: [ports, sample, pulse]
    option_labels: [A port each, Interleaved by sample, Interleaved by pulse]
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: swap_iq
    label: Q comes first
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: gains
    label: Channel gains
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: first_cpi
    label: First CPI
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: cpis
    label: 'CPIs (0: no end)'
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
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
    default: companion.ports.pulse_framer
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
-   label: pulses
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ settings == 'radar' or first_cpi >= 0 and cpis >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.pulse_framer(${layout}, format=${format}, interleave='${interleave}',
            swap_iq=${swap_iq}, gains=${gains}, first_cpi=${first_cpi}, cpis=${cpis},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.framer(${radar}.layouts['framer'],
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Cuts a sample stream into the receive windows of whole CPIs. An output item is one pulse, \
    and there is a port for each channel. An rx_time tag places the stream in time: after a gap, \
    the damaged CPIs are dropped and counted.

    By hand, the layout is that of the pulses given out. Stored format is a SigMF datatype or \
    fc32, sc16 or sc8; leave it empty for the layout's own type. A DCA1000's capture is \
    dca1000_2lane, by pulse, or dca1000_4lane, by sample; add :12 or :14 for fewer bits.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
