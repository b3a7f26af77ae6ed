"""One module for each subcommand: its docstring is the help, and it has `add_arguments` and `run`."""
