"""Results as web pages and plots. Nothing here reads a store."""
