"""Other libraries' ensembles, as plugins to compare against."""
