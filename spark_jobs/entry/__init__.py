"""The programs that Airflow and the command start."""
