# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_pulse_train
label: Pulse Train
category: '[GPU Radar]'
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
-   domain: message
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

    "Timed bursts" sends only the pulses, each with a tx_time tag. "Continuous" sends zeros \
    between them. Start time is that of pulse 0 on the radio's clock: give the USRP Source and \
    the Radio Monitor the same, and leave the sink's at its default. Length tag must be the \
    sink's "TSB tag name"; if both are empty, bursts carry tx_sob and tx_eob.

    Any message on "stop" ends the train. Connect the Radio Monitor's "ended" to it.

file_format: 1
