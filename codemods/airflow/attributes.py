"""The attributes of `dag_run`, `ti` and `dag` inside an Airflow 3 task."""

# What each object has, by the first version that has it.
_PRESENT = {
    "dag_run": {
        "3.0": """clear_number conf consumed_asset_events dag_id data_interval_end data_interval_start
            end_date logical_date run_after run_id run_type start_date state""",
        "3.1": "triggering_user_name",
        "3.2": "note partition_key",
        "3.3": "partition_date team_name",
    },
    "ti": {
        "3.0": """bundle_instance context_carrier dag_id end_date get_dagrun_state get_dr_count
            get_first_reschedule_date get_previous_dagrun get_relevant_upstream_map_indexes get_task_states
            get_template_context get_ti_count hostname id is_mapped log_url map_index max_tries
            render_templates rendered_map_index run_id start_date state task task_id try_number
            xcom_pull xcom_push""",
        "3.1": "dag_version_id mark_success_url",
        "3.2": "get_dag get_previous_ti get_task_breadcrumbs sentry_integration",
        "3.3": "axcom_pull axcom_push queue stats_tags",
    },
}
SINCE = {
    (owner, name): version
    for owner, versions in _PRESENT.items()
    for version, names in versions.items()
    for name in names.split()
}
GONE_FROM_DAG = frozenset(
    """_dag_id allow_future_exec_dates clear concurrency concurrency_reached create_dagrun date_range
    default_view fail_stop filepath following_schedule full_filepath get_active_runs get_concurrency_reached
    get_dagrun get_dagruns_between get_default_view get_doc_md get_is_active get_is_paused get_last_dagrun
    get_latest_execution_date get_next_data_interval get_num_active_runs get_num_task_instances
    get_run_data_interval get_run_dates get_task_instances get_task_instances_before get_tree_view
    handle_callback has_dag_runs infer_automated_data_interval is_fixed_time_schedule is_paused is_subdag
    iter_dagrun_infos_between latest_execution_date log next_dagrun_after_date next_dagrun_info
    normalize_schedule normalized_schedule_interval orientation parent_dag pickle_id previous_schedule run
    safe_dag_id schedule_interval set_dag_runs_state set_task_instance_state sub_dag subdags sync_to_db
    task_count tree_view""".split()  # noqa: SIM905
)
