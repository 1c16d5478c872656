"""The screen in the ledger: good lots, each run's components, and what people say of them."""
