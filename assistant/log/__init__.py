"""The home's history: events as sentences, the periods that went unheard, and their file format."""
