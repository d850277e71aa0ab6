"""The simulator, the training data and the network. The daemon never imports this."""
