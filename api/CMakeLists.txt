# The library and the shell.
