"""SeaNMF: topics of short texts, from their words and from which words go together."""
