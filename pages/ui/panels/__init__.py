"""The answer, what stands around it, and how anything is put on the screen."""
