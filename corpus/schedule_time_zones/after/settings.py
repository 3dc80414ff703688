import pendulum

NIGHTLY = "0 2 * * *"
DEFAULTS = {"start_date": pendulum.datetime(2024, 1, 1, tz="America/New_York")}
