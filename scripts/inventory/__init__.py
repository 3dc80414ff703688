"""The parts of generate_moves.py: read Airflow's releases, link their names, write the tables."""
