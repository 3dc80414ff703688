name: airflow-codemods
description: Fail on new Airflow 2 code, with annotations and a job summary.
inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  options:
    description: Further options for `check`, separated by spaces.
    default: ""
runs:
  using: composite
  steps:
    - name: Install airflow-codemods
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/airflow-codemods"
        "$RUNNER_TEMP/airflow-codemods/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        OPTIONS: ${{ inputs.options }}
      run: |
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        read -r -a options <<< "${OPTIONS//$'\n'/ }"
        check() { "$RUNNER_TEMP/airflow-codemods/bin/airflow-codemods" check "${options[@]}" "$@" -- "${paths[@]}"; }
        # The second call reports the same failure, and its status is the step's.
        check --format markdown >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        check --format github
