"""One module per output, each with `render(comparison)`."""
