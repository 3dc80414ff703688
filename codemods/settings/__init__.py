"""The settings file, and the projects that a command line names."""
