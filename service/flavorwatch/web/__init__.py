"""The bench board, the run pages and the certificates: static HTML beside the ledger."""
