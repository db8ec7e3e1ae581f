"""One module or package for each page, with a `show(page)`."""
