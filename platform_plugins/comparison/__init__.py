"""Comparing the models in a folder of result files.

`runs` reads the files, `entries` gathers the runs of each model, and `selection` keeps what is
comparable. `analysis` applies `statistics`; `tables`, `verdict` and `figures` present the outcome,
and each module of `formats` writes one kind of output.
"""
