---
devices:
  samplerate: 11025
  enable_resampling: true
  capture: &c {channels: 2}
  playback: {channels: 3}
mixers:
  m:
    channels: {in: 2, out: 3}
    mapping:
    - dest: 2
      sources: [{channel: 0, gain: -6}, {channel: 1, gain: .5, scale: linear, inverted: true}]
    - {dest: 0, mute: false, sources: [{channel: 0}]}
filters:
  w: {type: Conv, parameters: {type: Wav, filename: $samplerate$.wav, channel: 0}}
  t: {type: Conv, parameters: {type: File, filename: /x/e.txt, skip_bytes_lines: 1}}
  r: {type: Conv, parameters: {type: Raw, filename: a.wav, format: S24LE3, read_bytes_lines: 9}}
  d: {type: Delay, parameters: {delay: 90, unit: mm, subsample: true}}
  x: {type: BiquadCombo, parameters: {type: LinkwitzRileyLowpass, freq: 900, order: 6}}
  v: {type: Volume, parameters: {fader: Aux1, limit: -3}}
pipeline:
- {type: Filter, channel: 1, names: &n [w, t, r]}
- {type: Mixer, name: m, bypassed: null}
- {type: Filter, channel: 2, names: [d, x, v]}
- {type: Filter, channel: 0, names: *n}
