default:
  default_args:
    owner: growers
    retry_delay:
      __type__: datetime.timedelta
      seconds: 90

orchard:
  default_args:
    start_date: 2024-01-01
    timezone: Europe/Oslo
  schedule:
    __type__: airflow.timetables.interval.CronDataIntervalTimetable
    cron: "0 6 * * *"
    timezone: Europe/Oslo  # before the pickers arrive
  max_active_tasks: 2
  max_active_runs: 1
  catchup: true
  tasks:
    pick:
      operator: airflow.providers.standard.operators.bash.BashOperator
      bash_command: "echo {{ logical_date }} {{ macros.ds_add(ds, -1) }}"
      execution_timeout:
        __type__: datetime.timedelta
        seconds: 600
    done:
      operator: "airflow.providers.standard.operators.empty.EmptyOperator"
      trigger_rule: none_failed_min_one_success
      dependencies: [pick]

cellar:
  default_args:
    start_date: 2024-01-01
  catchup: false
  schedule:
    __type__: airflow.timetables.interval.DeltaDataIntervalTimetable
    delta:
      __type__: datetime.timedelta
      days: 1
  tasks:
    count:
      operator: airflow.providers.standard.operators.bash.BashOperator
      bash_command: echo {{ ds }}

press:
  default_args:
    start_date: 2024-01-01
  schedule: None
  tasks:
    squeeze:
      operator: airflow.providers.standard.operators.empty.EmptyOperator
