import click

from platform_plugins import bridge


@click.command()
def command() -> None:
    """Print the path of the C++ file to add to b_main.

    With that file linked in, every registered model appears under b_main's -m as Plugin<Name>.
    """
    click.echo(bridge.SOURCE)
