"""A campaign's pages: the live log, and what stands beside it."""
