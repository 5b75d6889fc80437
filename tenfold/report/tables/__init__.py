"""The tables of a report, as exhibits."""
