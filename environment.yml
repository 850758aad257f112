# From the project's folder: micromamba create -f environment.yml (or conda env create)
name: biaslab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint constraints.txt
      - snakemake
      - --editable .[test]
