"""Typed columns, and the schema that turns them into the core's numbers.

pandas is imported only where values must be hashed, and scikit-learn never.
"""
