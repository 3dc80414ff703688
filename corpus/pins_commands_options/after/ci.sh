#!/bin/sh
airflow db migrate
airflow users create -u a -r Admin -e a@b.c -f a -l a -p a
airflow dags backfill purge -s 2024-01-01
curl localhost:8080/api/v1/dags
