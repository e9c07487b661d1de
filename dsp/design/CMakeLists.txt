target_sources(binfold_dsp PRIVATE bands.c curve.c equalizer.c linkwitz_riley.c room.c section.c
  shaping.c sinc.c taps.c tone.c)
