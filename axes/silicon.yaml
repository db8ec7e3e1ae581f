id: silicon
name: Silicon
in_production: >-
  The production stepping is characterised, yields as planned, and has no open erratum without a workaround.
