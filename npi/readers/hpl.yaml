id: HPL
check: hpl
recognise: 'HPLinpack \d|HPL-NVIDIA \d|^ *T/V +N +NB +P +Q +Time +Gflops'
end: ['End of Tests\.']
results:
  # This is not `start`, since HPC Challenge prints it twice for one run.
  - {match: 'HPLinpack \d', optional: true}
  - match: '^ *W[RC]\w+ +(?P<n>\d+) +(?P<nb>\d+) +(?P<p>\d+) +(?P<q>\d+) +(?P<seconds>\S+) +(?P<value>[\d.]+e[+-]\d\d|\d+\.\d+)( |$)'
    metric: hpl_gflops
    unit: GFLOP/s
    message: 'N=${n} NB=${nb} P=${p} Q=${q}, ${seconds} s'
  - match: '^ *\|\|Ax-b\|\|_oo.*\.\.\.\.+ *(?P<status>\S+)$'
    pass: PASSED
  - {match: 'HPL_pdgesv\(\) end time +(?P<time>.+)', optional: true}
  - {match: '^ *[1-9]\d* tests completed and failed residual checks', status: fail}
  - {match: '^ *[1-9]\d* tests skipped because of illegal input', status: error}
  - {match: '^ *[1-9]\d* tests completed without checking', status: error}
  - {match: 'HPL ERROR|BAD TERMINATION OF ONE|exited on signal \d', status: fail}
