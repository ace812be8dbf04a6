"""WordPiece, the model of BERT."""
