"""One module for each page. `frame.PAGES` lists them."""
