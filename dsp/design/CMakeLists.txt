target_sources(binfold_dsp PRIVATE arguments.c bands.c commands.c curve.c equalizer.c
  linkwitz_riley.c room.c shaping.c sinc.c taps.c)
