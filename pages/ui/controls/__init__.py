"""Controls that show the visitor's choices and propose changes to them."""
