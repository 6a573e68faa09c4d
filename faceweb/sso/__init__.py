"""Single sign-on by OpenID Connect. It says who someone is, and never gives a role."""
