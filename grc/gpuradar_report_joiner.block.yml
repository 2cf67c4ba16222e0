# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_report_joiner
label: Report Joiner
category: '[GPU Radar]/Detection'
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
-   id: layouts
    label: Input layouts
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: "[radar.layouts['cfar'], radar.layouts['clutter_map']]"
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: backend
    label: Back end
    category: Placement
    dtype: enum
    default: cpu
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
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.report_joiner
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: CFAR
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
-   label: other
    domain: stream
    dtype: ${ ports(locals())['others'].dtype }
    vlen: ${ ports(locals())['others'].vlen }
    multiplicity: ${ ports(locals())['others'].count }

outputs:
-   label: detections
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.report_joiner(${layouts}, backend='${backend}', device=${device}, lane=${lane})
        % else:
        gpuradar.report_joiner([${radar}.layouts['cfar'], ${radar}.layouts['clutter_map']],
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Makes one report of detections from several on the same CPI. From a Radar, the inputs are \
    the CFAR's and then the clutter map's. By hand there is an input for each layout in the \
    list. Where both detectors found a cell, the clutter map's record stays.

file_format: 1
