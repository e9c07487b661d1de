devices: {samplerate: 8000, volume_limit: -1, playback: {channels: 2, format: S16LE}}
filters:
  a: {type: BiquadCombo, parameters: {type: ButterworthHighpass, freq: 900, order: 3}}
  b: {type: BiquadCombo, parameters: {type: Tilt, gain: 2}}
  c:
    type: BiquadCombo
    parameters: {type: FivePointPeq, fls: 500, gls: 1, qls: 1, fp1: 700, gp1: 1, qp1: 1, fp2: 900,
      gp2: 1, qp2: 1, fp3: 1500, gp3: 1, qp3: 1, fhs: 3000, ghs: 1, qhs: 1}
  d: {type: Conv, parameters: {type: Dummy, length: 9}}
  e: {type: Dither, parameters: {type: Flat, bits: 16}}
  f: {type: Limiter, parameters: {clip_limit: -3}}
pipeline:
- {type: Filter, channels: [1], names: [a, b, c, d, e]}
- {type: Filter, names: [f], bypassed: true}
