"""One run in; its peaks, compounds and flags out. Nothing here writes."""
