"""The `unbraid` command. Each module imports its heavy parts only when it runs."""
