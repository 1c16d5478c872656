"""Whether a sample may ship: its sequence, QCs, control rules, specifications and gates."""
