{{ dag_run.conf.crumb | default('coarse') }}
