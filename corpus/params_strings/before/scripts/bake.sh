echo {{ dag_run.conf.get('loaf', 'white') }} {% include 'crumb.sh' %}
