def dag_ids(session, site, login):
    return [d["dag_id"] for d in session.get(f"{site}/api/v1/dags", auth=login).json()["dags"]]
