# The study files to run. README.md, beside this file, lists their keys.
studies:
  - config/mammography.yaml
  - config/wdbc.yaml
