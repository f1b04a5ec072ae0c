"""Text as rows of tokens: importing it, counting it and removing it."""
