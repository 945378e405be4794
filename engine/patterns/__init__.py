"""Search: plain words by wording and meaning, and LTfLL's pattern language."""
