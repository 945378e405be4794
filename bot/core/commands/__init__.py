"""How a command is declared, limited, queued and answered."""
