"""What is made for people to look at or print: charts and handouts."""
