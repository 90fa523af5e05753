"""One column given all the others: its terms, and the kinds of regression."""
