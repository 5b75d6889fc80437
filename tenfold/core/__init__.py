"""The ground floor: typed columns, measures, exhibits and files."""
