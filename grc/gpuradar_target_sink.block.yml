# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_target_sink
label: Target Sink
category: '[GPU Radar]/Outputs'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: radar
    options: [radar, own]
    option_labels: [From the Radar, By hand]
    hide: part
-   id: radar
    label: Radar
    dtype: ${ 'string' if settings == 'own' else 'raw' }
    default: radar
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Input layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['targets']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: path
    label: CSV file
    dtype: file_save
    default: ''
-   id: keep
    label: 'Reports kept (-1: all)'
    dtype: int
    default: '0'
    hide: part
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.targets
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: targets
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

outputs:
-   label: pdus
    domain: message
    id: pdus
    optional: True

asserts:
- ${ keep >= -1 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.target_sink(${layout if settings == 'own' else f"{radar}.layouts['targets']"},
            ${path}, ${keep}, backend='cpu')

documentation: |-
    Writes targets as CSV, a row for each, and publishes a PDU whenever there are some: a \
    dictionary with a vector for each CSV column. Leave the file empty \
    for none; a file that exists is replaced. In Python, take() returns the kept reports as \
    NumPy arrays, and totals() counts them.

file_format: 1
