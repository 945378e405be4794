"""Who answers whom: the linker, its threads and its measures."""
