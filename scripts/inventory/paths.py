"""Questions about dotted paths."""

PROVIDER_DISTRIBUTION = "apache-airflow-providers-"
STANDARD = "airflow.providers.standard"
# The modules of the task SDK that are meant for DAG authors.
SDK_MODULES = ("airflow.sdk", "airflow.sdk.exceptions", "airflow.sdk.timezone")


def parent(path: str) -> str:
    return path.rpartition(".")[0]


def leaf(path: str) -> str:
    return path.rpartition(".")[2]


def is_within(path: str, *packages: str) -> bool:
    return any(path == package or path.startswith(package + ".") for package in packages)


def is_airflow(path: str) -> bool:
    return is_within(path, "airflow")


def is_provider(path: str) -> bool:
    return is_within(path, "airflow.providers")


def is_compatibility_layer(path: str) -> bool:
    """Providers use these to run on several Airflow versions, so their names have no fixed meaning."""
    return is_within(path, "airflow.providers.common.compat") or "version_compat" in path.split(".")


def is_public_sdk(path: str) -> bool:
    return path in SDK_MODULES or parent(path) in SDK_MODULES


def preference(path: str) -> tuple[int, int, int, str]:
    """Sorts the best home first: the public SDK, a provider, core, the SDK's internals; then the shortest."""
    kind = (
        0 if is_public_sdk(path) else 1 if is_provider(path) else 3 if is_within(path, "airflow.sdk") else 2
    )
    return kind, path.count("."), len(path), path


def provider_package(provider: str) -> str:
    """`airflow.providers.common.sql` for `common-sql`."""
    return "airflow.providers." + provider.replace("-", ".")
