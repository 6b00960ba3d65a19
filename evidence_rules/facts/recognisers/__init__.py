"""Functions from a call and its context to its effects. Only these know a shell, a program or a tool."""
