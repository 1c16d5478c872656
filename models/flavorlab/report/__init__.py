"""The page, the folder and the plot style that every report shares."""
