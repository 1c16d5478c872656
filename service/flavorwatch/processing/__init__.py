"""The use cases that change a ledger, and the workers that read files for them."""
