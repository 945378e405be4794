"""What a single text says: its tokens, vectors, n-grams and names."""
