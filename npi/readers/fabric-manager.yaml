# /var/log/fabricmanager.log, or the service's journal. A run lasts from one start of the service to the next.
id: fabric manager log
check: fabric manager
recognise: >-
  \] \[[A-Z]+\] \[tid \d+\] .*(Fabric Manager|fabric manager|NVSwitch|NVLink|inband|multicast)|nv-fabricmanager\[\d+\]: |nvidia-fabricmanager-start\.sh\[\d+\]:|^Successfully configured all the available .*NVSwitches
start:
  - 'systemd\[1\]: Starting .*(?i:fabric ?manager)'
  - 'Fabric Manager Log initializing at'
  - 'Fabric Manager version \S+ is running'
end: ['Successfully configured all the available', '\[(ERROR|CRITICAL|FATAL)\]', '(?i)failed|fatal error']
results:
  - match: '^\[(?P<time>\w{3} \d\d \d{4} [\d:]{8})\] (\[(ERROR|CRITICAL|FATAL)\]|.*(Successfully configured all|is running with))'
    optional: true
  - {match: 'Successfully configured all the available .*NVSwitches', status: pass, optional: true}
  - {match: '\[ERROR\] \[tid \d+\] (?P<message>.*)', status: warn}
  - {match: '(?P<message>detected .*(?i:non[- ]?fatal) error.*)', status: warn}
  - {match: '(?P<message>detected (NVSwitch|GPU NVL|NVL\w*) (?i:fatal) error.*)', status: fail}
  - {match: '\[(CRITICAL|FATAL)\] \[tid \d+\] (?P<message>.*)', status: fail}
  - {match: '\[ERROR\] \[tid \d+\] (?P<message>.*(?i:fail|abort|n.t match|disabl|not trained|degraded).*)', status: fail}
  - {match: '(nv-fabricmanager|fabricmanager-start\.sh)\[\d+\]: (?P<message>.*(failed|n.t match|aborting).*)', status: fail}
  - {match: '^(?P<message>Job for nvidia-fabricmanager\.service failed.*| +Active: failed .*)', status: fail}
  - {match: 'fabricmanager\.service: (?P<message>Failed with result.*)', status: fail}
