"""Generated facts about Airflow's names, and the module that answers questions from them."""

# Here, so that the command line can name them without loading the tables.
TARGETS = ("2.11", "3.0", "3.1", "3.2", "3.3")
