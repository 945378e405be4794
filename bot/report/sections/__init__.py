"""One section to a name: NAME.html, and if it needs them NAME.py, NAME.js and NAME.css."""
