from functools import partial

import click

from platform_plugins import registry


@click.command()
@click.argument("model")
def command(model: str) -> None:
    """Check that a registered model keeps the interface's contract.

    Tries input kinds, shapes, probabilities, absent classes, refitting and hyperparameters on
    small made-up data, and says what is wrong. The exit status is 1 if anything is.
    """
    from platform_plugins.contract import Verdict, check

    models = registry.installed()
    for problem in models.problems:
        click.echo(problem, err=True)
    name = models.resolve(model)
    colours = {Verdict.PASSED: "green", Verdict.DECLINED: "yellow", Verdict.FAILED: "red"}
    failed = False
    for finding in check(partial(models.create, name)):
        verdict = click.style(f"{finding.verdict:9}", fg=colours[finding.verdict])
        click.echo(f"{verdict}{finding.clause}{finding.reason and ': '}{finding.reason}")
        failed |= finding.verdict is Verdict.FAILED
    if failed:
        raise click.ClickException(f"{name} breaks the contract")
    click.echo(f"{name} keeps the contract.")
