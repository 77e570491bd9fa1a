# Every setting of this run. To repeat it, put the input beside this file and run:
#   findk --configfile config.yaml
# `reproduces` lets findk tell you whether your results match. Delete it to start your own work.
input: texts.csv
preset: default
text_column: null
id_column: null
label_column: null
encoding: null
language: auto
k_min: 5
k_max: 6
k_final: null
seed: 10
ingest:
  sheet: null
  separator: null
  header_row: null
  header_rows: null
  filter_column: null
  filter_values: []
clean:
  markup: true
  boilerplate: true
  placeholders: true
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
  starts: 8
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
  columns: null
  date_column: null
  names: {}
reproduces:
  input_sha256: 0cbfdf5dbc5342eefbf0b5e498424af942e995ed628ab2ffbaaa2aecb4efa429
  records: 360
  final_k: 6
  results_sha256: c848275118af9f0c67b72c30212bbc705ee8349e8b915c42cfbf10d4a40edf1c
  versions:
    findk: 0.1.0
    python: 3.11.7
    beautifulsoup4: 4.15.0
    chardet: 7.8.0
    icu4py: 1.2.0
    jinja2: 3.1.6
    lxml: 6.2.1
    markupsafe: 3.0.4
    matplotlib: 3.11.2
    nltk: 3.10.4
    numpy: 2.4.6
    pandas: 3.1.2
    pyarrow: 27.0.0
    pycld2: '0.42'
    pypdfium2: 5.16.1
    python-calamine: 0.12.0
    python-docx: 1.2.0
    pyyaml: 6.0.5
    regex: 2026.12.32
    scikit-learn: 1.9.1
    scipy: 1.17.1
    sparse-dot-topn: 1.2.1
    stop-words: 2018.7.23
    stopwordsiso: 0.7.1
  labels: eJxNUgkSxDAICl7/f/ImiHan02irgBrt2H384BS9Z+vktcY/fv265/sLRoyeM8PXFrM7bvf0P4ZBBG2rgBrODIj5KQUV3xM8Qa4PYVJovo6l3tJ3CN3VBWPYHjsDyw7l5vJ03MTgQpv0OwbaRgb94QrOK6gUypucZF78VVma1eQbX4gpFUnV78RCbCVMSGcUXXW6GGYGoUmDXRVxg59OU/31JsRO34QEazZ1Ad1P6WZ9bx68zdLksN+jMhwlXpPXlbm2sjsvVVe7ZbOrXw2zRz9ccgR7
