"""Comparing the models in a folder of result files.

`reading` turns the files into `runs`, `entries` gathers the runs of each model, and `selection`
keeps what is comparable. `analysis` ranks the entries and tests their `pairs`. `tables`, `verdict`
and `figures` present the outcome, and each module of `formats` writes one kind of output.
"""
