"""Results to charts, HTML and spreadsheets."""
