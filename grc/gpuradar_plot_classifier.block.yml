# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_plot_classifier
label: Plot Classifier
category: '[GPU Radar]/Detection'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: own
    options: [own]
    hide: all
-   id: layout
    label: Input layout
    dtype: raw
    default: "gpuradar.chip_cutter.shape([radar.layouts['plot_extractor'], radar.layouts['maps']], 15, 5)"
-   id: model
    label: ONNX model
    dtype: file_open
    default: model.onnx
-   id: classes
    label: Classes
    dtype: raw
    default: "['aircraft', 'bird', 'drone']"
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
-   id: ports
    label: Ports
    dtype: raw
    default: companion.own_ports.plot_classifier
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

outputs:
-   label: plots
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
        gpuradar.plot_classifier(${layout}, ${model}, ${classes},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Gives each of a Chip Cutter's plots a class, by your ONNX model, which takes float32 [plots, \
    1, Doppler rows, range cells] and gives logits. It needs ONNX Runtime. Targets, tracks, \
    sinks and the plan view behind it have the classes too.

    A Radar Receiver has both blocks if its Radar's More keys has {'recognition': {'model': ..., \
    'classes': ...}}.

file_format: 1
