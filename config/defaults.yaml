# Every setting of findk, at its default, as `findk init` lists them; this file is only for reading.
# To change one, copy it into config/config.yaml or a file for --configfile, or pass it on the
# command line:  --config k_max=12 'clean={stem: false}'.  null means "find it out" or "none".

input: null # a file or a folder; null is the sample in data/
output: results # everything is written here, logs too
codebook: null # a table of your themes, or a list of tables in which later ones correct earlier ones
new_input: null # texts for the assign target
text_column: [] # a name or a list of names; none takes the column with the most prose
id_column: null # ids to share; null takes a column named id, or a file's path, or the row number
encoding: null # such as utf-8 or cp1252; set it if accents come out wrong
preset: default # default, notebook or tm: bundles of the settings below
label_column: null # known classes to score the clusters against; never used to cluster
language: auto # an ISO 639-1 code such as de, or a list of them
meaning: auto # auto, none for words alone, or an embedding model's folder or hub name[@revision]
unit: text # what is clustered: text, paragraph or sentence
k_min: 2
k_max: 32 # raise it if the report says that the best k is at the edge
k_final: null # report on this k instead of the chosen one
seed: 10

ingest:
  sheet: null # a workbook's sheet, by name or number; null takes the one with the most prose
  separator: null # such as ";" or tab; none reads each line as one text
  header_row: null # the row that names the columns, from 1; 0 if there is none
  header_rows: null # how many rows the header takes up; survey exports have two or three
  filter_column: null # keep only the records whose value in this column...
  filter_values: [] # ...is one of these

clean:
  markup: true # drop URLs, tags, greetings and such; repair damaged text
  boilerplate: true # drop footers and other passages that recur in many texts
  placeholders: true # set aside texts such as "N/A" and "Did not answer"
  non_answers: [] # more texts to set aside: a list, or a file with one a line
  lowercase: true
  punctuation: true # drop punctuation; false keeps it as part of the words
  punctuation_splits: true # "e-mail" gives two words; false gives "email"
  digits: true # drop digits
  stop_words: true # drop each language's commonest words
  whitespace: true # any run of white space is one gap; false splits at plain spaces only
  stem: true # count "battery" and "batteries" as one term
  tokenizer: words # words, or sklearn for scikit-learn's default token pattern
  min_word_length: 2
  drop_words: [] # your own stop words: a list, or a file with one word a line
  keep_words: [] # words never to drop, given the same way

tfidf:
  fold_duplicates: true # fit on distinct texts; copies inherit their cluster
  min_df: null # drop rarer terms: a count of texts, or a share such as 0.01; null adapts to size
  max_df: null # drop commoner terms, given the same way; null is 0.9 unless the corpus is tiny
  max_features: null # keep only this many of the commonest terms
  ngram_range: [1, 1] # [1, 2] adds word pairs as terms
  weighting: sublinear # sublinear (1 + log count), raw (scikit-learn's default) or tm (R's)
  keep_empty: false # true clusters texts with no terms as zero rows instead of setting them aside

space:
  method: neighbours # coordinates smoothed over similar texts, or none to cluster the TF-IDF rows
  neighbours: 15 # texts that each text is linked to; fewer suit very small themes
  sample_size: 100000 # a larger corpus is fitted on this many texts, and the rest are placed

kmeans:
  starts: 16 # random starts for each k; more give steadier clusters
  dense: false # with space.method none: true matches a script that calls toarray()
  hartigan: false # with space.method none: true ends with single moves, as R does, for a tighter fit

choose:
  score: adjusted # adjusted (for chance), or silhouette to take the highest plain silhouette
  resamples: 10 # reruns on resampled texts that give each cluster its stability

describe:
  top_terms: 10 # terms listed for each cluster
  rank_terms: distinctive # distinctive (with phrases), or centre for each centre's heaviest terms
  typical_documents: 5 # examples shown for each cluster
  llm: null # {url, model} of a chat endpoint that is sent key phrases and examples to write names
  llm_replies: {} # written into a shared config in place of llm: its replies, by key

report:
  title: null # null names the input
  include_text: true # false shares nothing from the texts but their top terms
  columns: [] # your columns to compare with the themes; no others are shared
  date_column: null # your column of dates, to plot the themes over time
  names: {} # your names for clusters, by the key in clusters.csv, such as {c3fa91b2: Billing}

bundle:
  include_corpus: false # true adds the texts to the zip
