"""The Python interface, on which the commands and the pages stand."""
