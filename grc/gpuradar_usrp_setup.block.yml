# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_usrp_setup
label: USRP Set-up
category: '[GPU Radar]/Radio'
flags: [python]

parameters:
-   id: source
    label: USRP Source's ID
    dtype: string
    default: usrp_source
-   id: monitor
    label: Radio Monitor's ID
    dtype: string
    default: monitor
-   id: sink
    label: USRP Sink's ID
    dtype: string
    default: usrp_sink
-   id: train
    label: Pulse Train's ID
    dtype: string
    default: pulse_train
-   id: start_delay
    label: Start delay (s)
    dtype: real
    default: '3.0'
-   id: timeout
    label: Wait for a lock (s)
    dtype: real
    default: '5'
    hide: part

asserts:
- ${ source.isidentifier() and monitor.isidentifier() }
- ${ (sink.isidentifier() and train.isidentifier()) or not (sink or train) }
- ${ start_delay > 0 }
- ${ timeout >= 0 }

templates:
    imports: from gnuradio import gpuradar
    make: |-
        gpuradar.UsrpSetup(self.${source()}, self.${monitor()},
            ${'self.' + sink() if sink() else None}, ${'self.' + train() if train() else None},
            ${start_delay}, ${timeout})

documentation: |-
    Readies a USRP Source and a USRP Sink for a radar. Give it the IDs of the blocks. Without a \
    transmitter, leave the sink's and the train's empty.

    It opens both streams, so that what the radio refuses is an error and not a hang, and waits \
    for its clocks to lock. It tunes both again, without any LO offset, so that the transmitter's \
    digital oscillator adds no Doppler. It times the pulses by the radio's own sample rate.

    It puts pulse 0 at Start delay from then, in place of the blocks' own start times. That must \
    leave time to build and show the flowgraph. One board needs no "Sync" and no PPS. For \
    several, choose "Sync" in the USRP Source alone.

file_format: 1
