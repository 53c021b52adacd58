"""Fresh questions whose labels the checker has established."""
