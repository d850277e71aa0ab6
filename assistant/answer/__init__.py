"""From a question to an answer: the network reads and selects, code does the arithmetic."""
