filters:
  a8000: {type: Biquad, parameters: {type: Highshelf, freq: 1e3, gain: 3, slope: 6}}
  b: {type: Biquad, parameters: {type: Free, a1: -0.5, a2: 0.1, b0: 1, b1: 0, b2: 0}}
  c: {type: Biquad, parameters: {type: GeneralNotch, freq_p: 900, freq_z: 700, q_p: 1}}
  d: {type: Biquad, parameters: {type: LinkwitzTransform, freq_act: 900, q_act: 1, freq_target: 500, q_target: 0.5}}
  e: {type: BiquadCombo, parameters: {type: GraphicEqualizer, freq_min: 300, freq_max: 3000, gains: [1, -2]}}
  f: {type: DiffEq, parameters: {a: [1, 0.2, 0.1, 0.1], b: [0.5]}}
  g: {type: Delay, parameters: {delay: 300, unit: us, subsample: true}}
  h: {type: Loudness, parameters: {reference_level: 5, attenuate_mid: true}}
  i: {type: Conv, parameters: {type: Values, values: [1, 0.5]}}
  j: {type: Biquad, parameters: {type: LowshelfFO, freq: 900, gain: 2}}
processors:
  p: {type: Compressor}
pipeline:
- {type: Filter, channels: [0, 1], names: [a$samplerate$, b, c, d, e]}
- {type: Filter, names: [f, g, h, i, j]}
- {type: Processor, name: p, bypassed: true}
