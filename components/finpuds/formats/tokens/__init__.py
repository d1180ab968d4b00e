"""Text files that give the words of each sentence, each with its tag."""
