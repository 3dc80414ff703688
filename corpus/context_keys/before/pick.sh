echo {{ execution_date.year }} {{ next_execution_date.day }} {{ tomorrow_ds }}
{% for prev_ds in [1] %}{{ prev_ds }}{% endfor %}
