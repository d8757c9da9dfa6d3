- id: waitless
  name: waitless check
  description: Finds missing waits and hazard cures in AMD GPU assembly. Needs waitless on the PATH.
  entry: waitless check --skip-non-gpu
  language: system
  files: \.(s|S|asm|amdgcn)$
  require_serial: true
