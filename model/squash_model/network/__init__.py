"""A network in integers: its stages, their bit-exact evaluation, and their stored form."""
