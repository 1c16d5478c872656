"""What people look at and hand on: the board, run pages and exports."""
