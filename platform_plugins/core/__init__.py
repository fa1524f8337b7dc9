"""The engine under both faces: the C core, and the arrays that it reads and writes."""
