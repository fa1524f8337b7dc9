"""`platform-plugins export`: a saved model as ONNX."""

from pathlib import Path

import click

from platform_plugins.cli.terminal import show
from platform_plugins.files import refuse_overwriting, write_atomically


@click.command()
@click.argument("model", type=Path)
@click.option(
    "-o", "--output", type=Path, metavar="FILE", help="Where to write.  [default: MODEL as .onnx]"
)
def command(model: Path, output: Path | None) -> None:
    """Write a saved model as ONNX, to run without this package."""
    from platform_plugins.export import to_onnx
    from platform_plugins.storage.model_file import read

    fitted, output = read(model).fitted, output or model.with_suffix(".onnx")
    refuse_overwriting(output, model)
    try:
        exported = to_onnx(fitted)
    except ModuleNotFoundError as error:
        raise click.ClickException(str(error)) from error
    write_atomically(output, exported.SerializeToString())
    show(f"Saved {output}, with the outputs label and probabilities, and these inputs:")
    for given in exported.graph.input:
        show(f"  {given.name} ({given.doc_string})")
