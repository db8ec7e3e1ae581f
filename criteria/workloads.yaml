- id: requirements-stated
  name: The product group has stated its requirements
  axis: workloads
  phase: por
  rework: 5d
  rerun: 2d
  depends_on: []
  parameters: {terms: "workloads, scale, production stack, and bars for speed and reliability"}
  rule: {kind: attested, statement: "The group's ${terms} are written down and agreed."}
  rationale: >-
    A group may veto DVT and PVT, so it says at Development Approval what it will judge by. Set `group`. It
    cannot see whether the group's criteria match those requirements.
  source: Example.

- id: first-workload
  name: A real workload trains to its end
  axis: workloads
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {gpus: 8}
  rule: {kind: all_pass, check: training run, per: run, min_gpus: "${gpus}"}
  rationale: >-
    Real workloads find faults that diagnostics miss, and at EVT there is still time to change the board. It
    cannot see how large or long the run was, or whether its loss fell.
  source: Example.

- id: training-throughput
  name: Training reaches ${tokens} tokens/s on each GPU
  axis: workloads
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {tokens: 380, max_age: 30d}
  rule: {kind: threshold, metric: tokens_per_s_per_gpu, at_least: "${tokens}", max_age: "${max_age}"}
  rationale: >-
    Speed is judged in DVT, before the PVT tape-out, while the hardware can still be changed. Set `group`. It
    cannot see the model, the scale or the loss of the latest run. Set `workload` and `min_gpus`.
  source: Example. The figure depends wholly on the model.

- id: serving-throughput
  name: Serving reaches ${tokens} output tokens/s with ${concurrency} requests at once
  axis: workloads
  phase: dvt
  rework: 10d
  rerun: 1d
  parameters: {tokens: 4000, concurrency: 64, max_age: 30d}
  rule:
    kind: threshold
    metric: serving_output_throughput
    labels: {concurrency: "${concurrency}"}
    at_least: ${tokens}
    max_age: ${max_age}
  rationale: >-
    Decoding is bound by memory bandwidth, which training may not show. A run with a failed request does not
    count. It cannot see the model or the lengths of the prompts, so set `workload`, or how long users waited,
    which `serving_ttft_p99` gives.
  source: Example. The figure depends wholly on the model.

- id: speed-up
  name: Training is ${times} times as fast as on ${platform}
  axis: workloads
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {times: 1.5, platform: the present platform, its_tokens: 250, max_age: 30d}
  rule:
    kind: threshold
    metric: tokens_per_s_per_gpu
    at_least: ${times}
    max_age: ${max_age}
    relative_to: {name: "${platform}", value: "${its_tokens}"}
  rationale: >-
    A group moves only if the gain pays for the move. Measure both with the same model and batch. It cannot
    see whether both figures are of the same model, batch and precision.
  source: Example.

- id: model-flops-utilisation
  name: Training uses ${percent}% of peak FLOPs
  axis: workloads
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {percent: 38, max_age: 30d}
  rule: {kind: threshold, metric: mfu, unit: "%", at_least: "${percent}", at_most: 100, max_age: "${max_age}"}
  rationale: >-
    It tells a fast chip that is badly used from a slow one, and compares across models. Over 100% means that
    the peak is another chip's. It cannot see a count of FLOPs that is too generous and stays under the peak.
  source: Llama 3 (arXiv 2407.21783) reached 38 to 43% on H100. The age is an example.

- id: scaling-efficiency
  name: Training keeps ${share} of its speed from ${from_gpus} to ${to_gpus} GPUs
  axis: workloads
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {share: 90%, from_gpus: 8, to_gpus: 256, max_age: 30d}
  rule:
    kind: scaling
    metric: tokens_per_s_per_gpu
    from_gpus: ${from_gpus}
    to_gpus: ${to_gpus}
    max_age: ${max_age}
    at_least: ${share}
  rationale: >-
    One node's speed says nothing about the fabric. Keep the batch for each GPU the same in both runs. It
    cannot see a slow small run, which flatters the large one, so pair it with training-throughput.
  source: Example.

- id: benchmark-converges
  name: MLPerf's ${benchmark} converges in ${minutes} minutes
  axis: workloads
  phase: dvt
  rework: 10d
  rerun: 1d
  parameters: {benchmark: llama2_70b_lora, minutes: 30}
  rule:
    kind: threshold
    metric: time_to_train
    unit: min
    labels: {benchmark: "${benchmark}"}
    at_most: ${minutes}
  rationale: >-
    Reaching a target accuracy shows that the numbers are right as well as fast. An aborted run fails. It
    cannot see how many GPUs the run took: a slow platform passes on more of them.
  source: Example. A published run on one 8 x H100 node took 27.4 minutes (mlcommons/training_results_v4.0).

- id: production-throughput
  name: The group's own runs reach ${tokens} tokens/s on each of ${gpus} GPUs
  axis: workloads
  phase: pvt
  rework: 10d
  rerun: 3d
  parameters: {tokens: 380, gpus: 256, runs: 3, window: 30d}
  rule:
    kind: threshold
    metric: tokens_per_s_per_gpu
    statistic: median
    at_least: ${tokens}
    min_gpus: ${gpus}
    min_runs: ${runs}
    window: ${window}
  rationale: >-
    PVT is the group's own test. Set `group`, and only runs by its people on its production stack count. It
    cannot see slow runs while they are under half, or earlier runs that broke off; job-success does the
    latter.
  source: Example.

- id: long-run
  name: One job runs ${hours} hours on ${gpus} GPUs
  axis: workloads
  phase: pvt
  rework: 10d
  rerun: 3d
  parameters: {hours: 48, gpus: 256}
  rule: {kind: soak, per: run, unbroken: true, hours: "${hours}", min_gpus: "${gpus}"}
  rationale: >-
    Leaks, heat soak and rare hangs need days at scale to show. Set `group`. It cannot see a job that hangs
    and still ends well, or how many tries it took.
  source: Example.

- id: job-success
  name: ${share} of the group's jobs complete
  axis: workloads
  phase: pvt
  rework: 10d
  rerun: 5d
  parameters: {share: 90%, jobs: 30, window: 14d}
  rule: {kind: job_success, at_least: "${share}", min_runs: "${jobs}", window: "${window}"}
  rationale: >-
    This is the reliability that a group feels, whatever the cause. Cancelled jobs do not count. Set `group`.
    It cannot see jobs that hung and were cancelled, or many short jobs that outnumber the long ones that
    fail.
  source: Example.

- id: effective-training-time
  name: ${share} of training time is useful
  axis: workloads
  phase: mp-pilot
  rework: 15d
  rerun: 10d
  parameters: {share: 90%, checkpoint_every: 1h, restart: 10m, gpus: 1024, window: 30d, watched: 7d}
  rule:
    kind: effective_training_time
    at_least: ${share}
    checkpoint_every: ${checkpoint_every}
    restart: ${restart}
    min_gpus: ${gpus}
    window: ${window}
    min_span: ${watched}
  rationale: >-
    It joins failures, restarts and lost work in the one figure that decides when a model is ready. It cannot
    see a job that runs slowly or hangs. The time lost to each restart is assumed, not measured.
  source: >-
    Llama 3 (arXiv 2407.21783) and MegaScale (arXiv 2402.15627) both report over 90%. Hourly checkpoints and
    restarts of 5 to 20 minutes are from arXiv 2410.21680 (second-hand). The rest is an example.
