# LBNL Node Health Check. It prints a pass only with -v.
id: NHC
check: nhc
recognise: >-
  Node Health Check (starting|completed|failed)|nhc[\w.-]*(\[\d+\])?: +Health check (failed|passed):|^ERROR:? +Health check failed:|^Health checks completed with exit code
start:
  - 'Node Health Check starting'
  - 'nhc[\w.-]*\[\d+\]: +Health check failed:'
  - '^[\w.-]+ \| (Healthy|ERROR)'
  - '^Running health checks using '
end:
  - 'Node Health Check completed successfully'
  - 'Health check failed:'
  - '^[\w.-]+ \| (Healthy$|ERROR)'
  - '^Health checks completed with exit code'
results:
  # Azure's summary of a cluster has a line for each node.
  - {match: '^(?P<node>[\w.-]+) \| Healthy$', status: pass, optional: true}
  - {match: '^(?P<node>[\w.-]+) \| (?P<message>ERROR.*)', status: error}
  - {match: 'Node Health Check completed successfully \(\d+s', status: pass, optional: true}
  - {match: 'Health check failed: +(?P<message>.*)', status: fail}
  - {match: '\d+ health checks failed|NHC watchdog timer .* has expired', status: fail}
  # Azure's wrapper ends with this.
  - {match: '^Health checks completed with exit code: (?P<status>\d+)\.', pass: '0', optional: true}
