echo {{ params['loaf'] }} {% include 'crumb.sh' %}
