# conda env create -f environment.yml && conda activate playtime-core && playtime report
name: playtime-core
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - click
  - joblib
  - jupyterlab
  - nbval
  - numba
  - numpy
  - pandas
  - papermill
  - pooch
  - pyarrow
  - pydantic
  - pytest
  - python-duckdb
  - scikit-learn
  - scipy
  - seaborn
  - pip
  - pip:
      # This adds what conda-forge lacks, such as math-core.
      - --editable .[test]
