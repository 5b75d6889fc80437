"""BIF and XDSL."""
