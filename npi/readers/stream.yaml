id: STREAM
check: stream
recognise: 'STREAM version|^Function +(Best )?Rate \(?MB/s\)? +Avg time'
start: ['STREAM version', '^Function +(Best )?Rate \(?MB/s']
end: ['Solution Validates', 'Failed Validation']
results:
  - {match: '^ *Copy: +(?P<value>\S+)( +[\d.]+){3}$', metric: stream_copy, unit: MB/s}
  - {match: '^ *Scale: +(?P<value>\S+)( +[\d.]+){3}$', metric: stream_scale, unit: MB/s}
  - {match: '^ *Add: +(?P<value>\S+)( +[\d.]+){3}$', metric: stream_add, unit: MB/s}
  - {match: '^ *Triad: +(?P<value>\S+)( +[\d.]+){3}$', metric: stream_triad, unit: MB/s}
  - {match: 'Failed Validation', status: fail}
