# mlxlink and mstlink. Neither prints its device, so that is taken from an echoed command or name.
- id: mlxlink
  recognise: '^ *Operational Info *$'
  start:
    - 'm(lx|st)link .*(-d|--device)[ =]'
    - '^\W*(mlx5_\d+|[\w/]*mt\d+_pci[\w.]+)\W*$'
    - '^ *Operational Info$'
  end: '^ *Recommendation +: '
  results:
    # A switch has many ports. Port 1 is the default, and so goes by the device's name alone.
    - match: >-
        m(lx|st)link(.*(?P<before> (-p|--port)[ =]+(0x)?0*(1[\w/]+|[2-9a-f][\w/]*)))?.* (-d|--device)[ =]+(?P<name>[\w/.:-]+)(.*(?P<after> (-p|--port)[ =]+(0x)?0*(1[\w/]+|[2-9a-f][\w/]*)))?
      device: '${name}${before}${after}'
      optional: true
    - {match: '^[ #=*>-]*(?P<device>mlx5_\d+|[\w/]*mt\d+_pci[\w.]+)\W*$', optional: true}
    - {match: '^ *State +: (?P<status>.+)', pass: Active}
    - {match: '^ *Status Opcode +: (?P<status>.+)', pass: '0', message: 'Status opcode ${status}'}
    - {match: '^ *Recommendation +: (?P<message>Bad signal.*)', status: fail}
    - {match: '^ *Width +: (?P<value>\d+)x$', metric: mlxlink_width, optional: true}
    - {match: '^ *Raw Physical BER +: (?P<value>\d+E-\d+)$', metric: mlxlink_raw_ber, optional: true}
    - {match: '^ *Effective Physical BER +: (?P<value>\d+E-\d+)$', metric: mlxlink_effective_ber, optional: true}
    - {match: '^ *Symbol BER +: (?P<value>\d+E-\d+)$', metric: mlxlink_symbol_ber, optional: true}
    - {match: '^ *Link Down Counter +: (?P<value>\d+)$', metric: mlxlink_link_down, optional: true}
    # A port that does not count these prints N/A.
    - {match: '^ *(Width|(Symbol|Raw Physical|Effective Physical) BER|Link Down Counter) +: N/A$', optional: true}

- id: mlxlink JSON
  check: mlxlink
  recognise: '"Operational Info"\s*:'
  results:
    - {path: status.code, pass: '0', message: '${message}', optional: true}
    - {path: result.output.Operational Info.State, pass: Active}
    - {path: result.output.Troubleshooting Info.Status Opcode, pass: '0', message: '${Recommendation}'}
    - {path: result.output.Physical Counters and BER Info.Raw Physical BER, metric: mlxlink_raw_ber, optional: true}
    - path: result.output.Physical Counters and BER Info.Effective Physical BER
      metric: mlxlink_effective_ber
      optional: true
    - {path: result.output.Physical Counters and BER Info.Link Down Counter, metric: mlxlink_link_down, optional: true}
