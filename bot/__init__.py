"""Commands, settings, the command line, and the wiring of the other packages."""
