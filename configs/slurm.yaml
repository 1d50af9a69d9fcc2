# A fit on SLURM. Run it on a machine that can submit jobs; see docs/clusters.md.
#     abc-netid fit configs/slurm.yaml --set cluster.slurm.queue=YOUR_PARTITION
network: {model: watts_strogatz, nodes: 20000, parameters: {k: 6, p: 0.02}, seed: 1}
models:
  watts_strogatz: {k: 6, p: {log_uniform: [0.001, 1]}}
seed: 1
cluster:
  slurm:
    jobs: 4                     # or {minimum: 1, maximum: 16}, to follow the work
    cores: 8                    # in each job, with a worker on each
    memory: 16GB                # for each job
    walltime: "01:00:00"        # a job that reaches it is replaced
    log_directory: ../runs/slurm-logs
    # queue: short
    # account: my_lab
    # interface: ib0            # the network that this machine and the nodes share
    # job_script_prologue: [module load python]
  wait: 12h                     # give up after this long with no worker
