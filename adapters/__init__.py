"""Translation between chat platforms or files and the events and views of Unbraid."""
