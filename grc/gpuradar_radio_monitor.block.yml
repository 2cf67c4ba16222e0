# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_radio_monitor
label: Radio Monitor
category: '[GPU Radar]/Radio'
flags: [python]

parameters:
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: start_time
    label: 'Start time (s, -1: first sample)'
    dtype: real
    default: '3.0'
-   id: cpis
    label: 'CPIs (0: no end)'
    dtype: int
    default: '0'
-   id: timeout
    label: 'Timeout (s, 0: none)'
    dtype: real
    default: '10'
    hide: part
-   id: transmit_wait
    label: 'Wait for TX faults (s)'
    dtype: real
    default: '0.25'
    hide: part
-   id: ports
    label: Ports
    dtype: raw
    default: radio_ports.channels
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['samples'].dtype }
    multiplicity: ${ ports(locals())['samples'].count }
-   label: async_msgs
    domain: message
    id: async_msgs
    optional: true

outputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['samples'].dtype }
    multiplicity: ${ ports(locals())['samples'].count }
-   label: ended
    domain: message
    id: ended
    optional: true

asserts:
- ${ start_time >= -1 }
- ${ cpis >= 0 }
- ${ timeout >= 0 }
- ${ 0 <= transmit_wait <= 10 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import radio_ports
    make: |-
        gpuradar.radio_monitor(${radar}.pulses, ${radar}.radio_format, ${start_time},
            ${cpis}, ${timeout}, backend='cpu')
        self.${id}.set_transmit_wait(${transmit_wait})

documentation: |-
    Goes between a USRP Source and the Radar Receiver. It starts the stream at pulse 0, and logs \
    late bursts, underflows, clipping and a silent channel with what to change. A radio that \
    runs at another rate than the Radar, or sends nothing for Timeout, ends the flowgraph.

    It withholds the samples of a pulse that wasn't sent whole, so that its CPI is dropped. Where \
    the radio acknowledges no bursts, samples wait for that news: without a transmitter, set \
    the wait to 0.

    Start time is the Pulse Train's. Connect the USRP Sink's "async_msgs" to the input of that \
    name. Connect "ended" to the Pulse Train's "stop" and the USRP Source's "command", so that \
    both stop with the receiver.

    In the Radar, choose the radio's sample type and set "Windows back to back" to No.

file_format: 1
