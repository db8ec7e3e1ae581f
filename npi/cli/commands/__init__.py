"""One module for each family of commands, with a Typer named `commands`.

`npi --help` imports them all, so each imports the rest of the product only inside its functions.
"""
