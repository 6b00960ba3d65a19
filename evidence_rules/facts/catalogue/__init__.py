"""What is known of tools, their output and kinds of file. Data only: adding a tool means adding a row."""
