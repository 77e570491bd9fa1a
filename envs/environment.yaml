# The jobs' environment under `snakemake --sdm conda`. pip brings what conda-forge lacks, or has
# only in too old a version.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - chardet=7.4.3
  - ftfy=6.3.1
  - jinja2=3.1.6
  - lxml=6.1.3
  - matplotlib-base=3.11.2
  - nltk=3.10.3
  - numpy=2.5.4
  - pandas=3.0.6
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pypdfium2=5.6.0
  - pyyaml=6.0.3
  - regex=2026.9.29
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - pip
  - pip:
      - bibtexparser==2.1.0
      - cld3-py==3.1.0
      - ctranslate2==4.9.5
      - huggingface-hub==2.9.0
      - icu4py==1.2.0
      - isal==1.9.1
      - pylatexenc==2.11
      - pyreadstat==1.3.9
      - python-calamine==0.12.0
      - olefile==0.47
      - safetensors==0.8.0
      - stop-words==2018.7.23
      - stopwordsiso==0.7.1
      - tokenizers==1.0.1
      - xlsxwriter==3.3.8
