# Each preset is only a bundle of the settings in defaults.yaml. docs/presets.md explains them.

notebook: # scikit-learn's TfidfVectorizer and KMeans, with the highest silhouette
  meaning: none
  clean:
    markup: false
    boilerplate: false
    placeholders: false
    digits: false
    stop_words: false
    stem: false
    tokenizer: sklearn
  tfidf:
    fold_duplicates: false
    min_df: 0.2
    max_df: 0.8
    max_features: 200000
    ngram_range: [1, 3]
    weighting: raw
    keep_empty: true
  space: { method: none }
  kmeans: { dense: true, starts: 1 }
  choose: { score: silhouette }
  describe: { rank_terms: centre }

tm: # R's tm and kmeans
  meaning: none
  language: en
  k_final: 6
  clean:
    markup: false
    boilerplate: false
    placeholders: false
    punctuation_splits: false
    stem: false
    min_word_length: 1
  tfidf:
    fold_duplicates: false
    min_df: 1
    max_df: 1.0
    weighting: tm
    keep_empty: true
  space: { method: none }
  kmeans: { starts: 10, hartigan: true }
  choose: { score: silhouette }
  describe: { rank_terms: centre, top_terms: 5 }
