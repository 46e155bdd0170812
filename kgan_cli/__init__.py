"""The `kgan` command: it parses, calls the public API and prints."""
