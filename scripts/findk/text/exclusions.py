"""The reasons for which a passage is excluded from clustering, as the tables give them."""

BLANK = "blank"
PLACEHOLDER = "placeholder"
NO_WORDS = "no usable words"
UNSHARED = "no word shared with another text"
PRUNED = "only words that are too rare or too common"
UNKNOWN = "no word that the model knows"
