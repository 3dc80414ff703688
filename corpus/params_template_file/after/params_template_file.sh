echo "vat={{ params['vat'] }}"
