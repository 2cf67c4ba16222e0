# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_pulse_train
label: Pulse Train
category: '[GPU Radar]/Radio'
flags: [python]

parameters:
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: mode
    label: Mode
    dtype: enum
    default: bursts
    options: [bursts, continuous]
    option_labels: [Timed bursts, Continuous]
-   id: start_time
    label: Start time (s)
    dtype: real
    default: '3.0'
-   id: amplitude
    label: Amplitude (of full scale)
    dtype: real
    default: '0.7'
-   id: cpis
    label: 'CPIs (0: no end)'
    dtype: int
    default: '0'
-   id: format
    label: Output type
    dtype: enum
    default: sc16
    options: [sc16, fc32]
    option_labels: [Complex int16, Complex float32]
    hide: part
-   id: length_tag
    label: Length tag
    dtype: string
    default: ''
    hide: ${ 'none' if length_tag else 'part' }
-   id: silent
    label: Silent outputs
    dtype: int
    default: '0'
    hide: ${ 'none' if silent else 'part' }
-   id: ports
    label: Ports
    dtype: raw
    default: radio_ports.pulse_train
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: stop
    domain: message
    id: stop
    optional: true

outputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['samples'].dtype }
    multiplicity: ${ ports(locals())['samples'].count }

asserts:
- ${ start_time >= 0 }
- ${ 1e-4 <= amplitude <= 1 }
- ${ cpis >= 0 }
- ${ 0 <= silent < 64 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import radio_ports
    make: |-
        ${radar}.transmitter(gpuradar.pulse_train(${radar}.pulses, ${radar}.waveform, '${mode}',
            ${start_time}, ${amplitude}, ${cpis}, '${format}', ${length_tag}, backend='cpu'))

documentation: |-
    The Radar's waveform at its PRF, for a USRP Sink. It follows the Radar's waveform while \
    running, and rounds each pulse's time to a sample as the receiver does.

    "Timed bursts" sends each pulse with a tx_time tag and 64 zeros after it. "Continuous" sends \
    zeros all the way between them, and so do bursts that would leave no room. Start time is \
    that of pulse 0 on the radio's clock, unless a USRP Set-up chooses it. Length tag must be \
    the sink's "TSB tag name"; if both are empty, bursts carry tx_sob and tx_eob.

    Silent outputs carry zeros. A B210 with two receive channels needs one, into a second \
    channel of the USRP Sink.

    Any message on "stop" ends the train. Connect the Radio Monitor's "ended" to it.

file_format: 1
