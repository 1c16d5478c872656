"""From a table or a ledger to the rows that a model learns from."""
