"""What configuration files say of a site."""
