"""What a project's own files say about its words, and what is known without a model."""
