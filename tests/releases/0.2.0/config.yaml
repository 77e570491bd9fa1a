# Every setting of this run. To repeat it, put the input beside this file and run:
#   findk --configfile config.yaml
# `reproduces` lets findk tell you whether your results match. Delete it to start your own work.
input: texts.csv
codebook: null
text_column: []
id_column: null
encoding: null
ingest:
  sheet: null
  separator: null
  header_row: null
  header_rows: null
  filter_column: null
  filter_values: []
preset: default
label_column: null
language: auto
meaning: none
unit: text
k_min: 5
k_max: 6
k_final: null
seed: 10
clean:
  markup: true
  boilerplate: true
  placeholders: true
  non_answers: []
  lowercase: true
  punctuation: true
  punctuation_splits: true
  digits: true
  stop_words: true
  whitespace: true
  stem: true
  tokenizer: words
  min_word_length: 2
  drop_words: []
  keep_words: []
tfidf:
  fold_duplicates: true
  min_df: null
  max_df: null
  max_features: null
  ngram_range:
  - 1
  - 1
  weighting: sublinear
  keep_empty: false
space:
  method: neighbours
  neighbours: 15
  sample_size: 100000
kmeans:
  starts: 16
  dense: false
  hartigan: false
choose:
  score: adjusted
  resamples: 10
describe:
  top_terms: 10
  rank_terms: distinctive
  typical_documents: 5
report:
  title: null
  include_text: true
  columns: []
  date_column: null
  names:
    c63f87ca: Bins
reproduces:
  input_sha256: 0cbfdf5dbc5342eefbf0b5e498424af942e995ed628ab2ffbaaa2aecb4efa429
  model_sha256: null
  records: 360
  final_k: 6
  results_sha256: fbb508dfcf9e022626a17ff463ddd6c3707de5baa5813cd2cad779f3a26141ce
  themes_sha256: null
  versions:
    findk: 0.2.0
    python: 3.11.7
    bibtexparser: 2.1.0
    chardet: 7.8.0
    cld3-py: 3.1.0
    ctranslate2: 4.9.5
    ftfy: 6.3.1
    huggingface-hub: 2.9.0
    icu4py: 1.2.0
    jinja2: 3.1.6
    lxml: 6.2.1
    markupsafe: 3.0.4
    matplotlib: 3.11.2
    nltk: 3.10.4
    numpy: 2.4.6
    pandas: 3.1.2
    pyarrow: 27.0.0
    pydantic: 2.14.4
    pylatexenc: '2.11'
    pypdfium2: 5.16.1
    pyreadstat: 1.3.9
    python-calamine: 0.12.0
    python-dateutil: 4.0.0
    python-oxmsg: 0.0.2
    pyyaml: 6.0.5
    regex: 2026.12.32
    safetensors: 0.8.0
    scikit-learn: 1.9.1
    scipy: 1.17.1
    stop-words: 2018.7.23
    stopwordsiso: 0.7.1
    tokenizers: 1.0.1
  labels: eJxNUgkSxDAICl7/f/ImiHan02irgBrt2H384BS9Z+vktcY/fv265/sLRoyeM8PXFrM7bvf0P4ZBBG2rgBrODIj5KQUV3xM8Qa4PYVJovo6l3tJ3CN3VBWPYHjsDyw7l5vJ03MTgQpv0OwbaRgb94QrOK6gUypucZF78VVma1eQbX4gpFUnV78RCbCVMSGcUXXW6GGYGoUmDXRVxg59OU/31JsRO34QEazZ1Ad1P6WZ9bx68zdLksN+jMhwlXpPXlbm2sjsvVVe7ZbOrXw2zRz9ccgR7
