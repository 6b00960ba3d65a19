"""Everything that touches the outside: transcripts, advisors, harnesses, reports and the command line."""
