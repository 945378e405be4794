"""`unbraid import`: loads a chat file into a live room."""
