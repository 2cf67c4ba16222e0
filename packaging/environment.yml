# What the module needs to build, run and be tested under conda, radioconda included.
# GNU Radio Companion and its Qt flowgraphs also need gnuradio-grc and gnuradio-qtgui.
name: gpuradar
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gnuradio-core=3.10.12
  - gnuradio-uhd
  - gnuradio-zeromq
  - h5py
  - matplotlib-base
  - numpy
  - pyqt=5
  - pyqtgraph
  - python=3.12
  - python-dateutil
  - scipy
  - tomli # for Python 3.10
  - tqdm
  # To build
  - cmake
  - cxx-compiler
  - c-compiler
  - eigen
  - libboost-devel
  - ninja
  - pkg-config
  - pybind11 # conda picks the one that GNU Radio was built with
  # To test
  - defusedxml
  - distributed
  - hypothesis
  - jsonschema
  - pip
  - pytest
  - pytest-timeout
  - pytest-xdist
  - pyzmq
