"""Generated facts about Airflow's names, and the module that answers questions from them."""
