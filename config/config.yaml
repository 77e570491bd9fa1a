# Your settings. defaults.yaml, beside this file, lists and explains them all: copy in any that
# you want to change. What you write here beats the preset, and --config beats both.

input: null # a file or a folder of your texts; null is the sample in data/
preset: default
# text_column: answer
# k_max: 12
# clean:
#   drop_words: [council, please]
