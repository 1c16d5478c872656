"""The lasso, elastic nets and stepwise regression."""
