echo {{ logical_date.year }} {{ (data_interval_end if dag_run.run_type in ('scheduled', 'backfill') else logical_date).day }} {{ macros.ds_add(ds, 1) }}
{% for prev_ds in [1] %}{{ prev_ds }}{% endfor %}
