# One Slurm job for each rule and each k. Memory requests grow with the input (see rules/).
executor: slurm
jobs: 32
latency-wait: 60 # seconds for a network file system to show a finished job's files
default-resources:
  runtime: 120 # minutes
  # slurm_partition: your-partition
  # slurm_account: your-account
