# Added to profiles/default. docs/cluster.md shows how to name an account and a partition.
__use_yte__: true
__definitions__:
  - import subprocess

executor: slurm
jobs: 100 # submissions in the queue at once
cores: 8 # the most that one submission asks for
local-cores: 1
retries: 1 # with more memory, time and threads. Bad input fails again, so once is enough.
latency-wait: 60 # for files to show on a shared file system
slurm-init-seconds-before-status-checks: 15
# Where a cluster keeps no accounts, sacct fails, and Snakemake would wait on it for ever.
slurm-status-command: ?"squeue" if subprocess.getstatusoutput("sacct --allocations")[0] else "sacct"
