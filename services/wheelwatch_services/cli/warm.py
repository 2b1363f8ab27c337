"""`wheelwatch warm`: compile the kernels ahead of the first train."""

from wheelwatch_services.cli.terminal import say


def warm() -> None:
    """Compile the services' numerics now, so that the first train does not wait for it."""
    from wheelwatch_services.local.warming import warm_kernels

    warm_kernels()
    say("The kernels are compiled.")
