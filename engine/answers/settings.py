"""The default thresholds, apart from the code so that importing them costs nothing."""

SUGGEST_THRESHOLD = 0.5  # chosen with benchmarks/link_suggestions.py
ANSWER_THRESHOLD = 0.55  # chosen with benchmarks/repeats.py
