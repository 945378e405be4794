"""The encoder's name, apart from the code so that importing it costs nothing."""

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
