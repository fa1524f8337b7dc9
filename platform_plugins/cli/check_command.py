"""`platform-plugins check`: whether a model keeps the interface's contract."""

from functools import partial

import click

from platform_plugins.cli.options import installed_models
from platform_plugins.wording import printable


@click.command()
@click.argument("model")
def command(model: str) -> None:
    """Check that a registered model keeps the interface's contract.

    Tries input kinds, shapes, probabilities, absent classes, refitting and hyperparameters on
    small made-up data, and says what is wrong. The exit status is 1 if anything is.
    """
    from platform_plugins.contract import Verdict, check

    models = installed_models()
    name = models.resolve(model)
    colours = {Verdict.PASSED: "green", Verdict.DECLINED: "yellow", Verdict.FAILED: "red"}
    failed = False
    for finding in check(partial(models.create, name)):
        verdict = click.style(f"{finding.verdict:9}", fg=colours[finding.verdict])
        reason = finding.reason and f": {printable(finding.reason)}"
        click.echo(f"{verdict}{finding.clause}{reason}")
        failed |= finding.verdict is Verdict.FAILED
    if failed:
        raise click.ClickException(f"{name} breaks the contract")
    click.echo(f"{name} keeps the contract.")
