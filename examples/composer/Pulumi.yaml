name: airflow-packages
description: A Cloud Composer environment whose Python packages are resources of their own
runtime: nodejs
