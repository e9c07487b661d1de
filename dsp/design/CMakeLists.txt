target_sources(binfold_dsp PRIVATE bands.c curve.c edits.c equalizer.c exact_delay.c fine_delay.c
  linkwitz_riley.c minimum_phase.c parametric.c room.c section.c sinc.c taps.c tone.c)
