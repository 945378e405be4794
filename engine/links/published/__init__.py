"""Four linkers from the literature, on the default linker's rows and features."""
