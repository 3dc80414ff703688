{{ params.crumb }}
