# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_json_sink
label: JSON Lines Sink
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
    default: radar.layouts['plots']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: stream
    label: Reports
    dtype: enum
    default: plots
    options: [plots, targets, tracks]
    option_labels: [Plots, Targets, Tracks]
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: path
    label: File
    dtype: file_save
    default: ''
-   id: start_time
    label: "Time 0 (s since 1970, None: unknown)"
    dtype: raw
    default: None
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.plots
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: reports
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

outputs:
-   label: pdus
    domain: message
    id: pdus
    optional: True

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar.results.exports import start_seconds
    make: |-
        gpuradar.json_sink(${layout if settings == 'own' else f"{radar}.layouts['{stream}']"},
            ${path}, ${start_time if settings == 'own' else f"start_seconds({radar})"},
            backend='cpu')

documentation: |-
    Writes plots, targets or tracks as JSON lines: an object for each, with the columns of its \
    CSV file and its UTC time. What nothing supplies is null.

    The same bytes leave as PDUs of at most 1400 bytes, which a Socket PDU block sends as they \
    are. Leave the file empty for none; a file that exists is replaced. Time 0 is the Radar's \
    [antenna] start_time, or else its recording's.

file_format: 1
