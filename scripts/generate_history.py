"""Regenerate history.tsv: the Airflow 2 releases that `verify` can build, with their day and Pythons."""

from inventory import pins, published, tables

if __name__ == "__main__":
    tables.write(
        "history",
        (
            (release, str(published.upload_day(release)), " ".join(published.supported_pythons(release)))
            for release in pins.VERIFIED_ON_2.split()
        ),
    )
