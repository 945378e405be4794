"""What a message does: asks, tells, agrees, thanks and so on."""
