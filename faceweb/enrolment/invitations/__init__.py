"""Personal links, with which people answer, make their account and enrol themselves."""
