"""Result tables in memory and on disk, and the folder that holds them."""
