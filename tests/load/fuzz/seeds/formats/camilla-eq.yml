filters:
  Preamp:
    type: Gain
    parameters:
      gain: -3
  Filter 1:
    type: Biquad
    parameters:
      type: Peaking
      freq: 1000
      gain: 3
      bandwidth: 1
