"""What is in a lot that should not be: pure functions on a run's components.

1. `composition.compose` resolves a run once. Its result is small, and is all that the rest needs.
2. `gold_standard.learn` takes the compositions of good lots, in any order.
3. `screen.screen` lists a lot's unexpected and missing components.
4. `comparison.compare` gives its similarity to the good lots, and every difference.

`unnamed.unnamed_signal` needs no good lots, and `look_back` seeks a spectrum in a past run.
"""
