"""The shapes of a document's symbols: declared, stated in words, or inferred from use."""
