"""Scripts that keep the committed files in step with the code. The Makefile calls them."""
