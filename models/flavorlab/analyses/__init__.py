"""One folder an analysis, with its study and its report. The modules here are shared."""
