"""The words for a server's log, which fill the phrases of `language/*/servers.toml`."""
