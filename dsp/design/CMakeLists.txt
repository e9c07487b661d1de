target_sources(binfold_dsp PRIVATE bands.c curve.c equalizer.c parametric.c room.c section.c
  taps.c tone.c tone_taps.c)

# What is done to any filter once it is read.
target_sources(binfold_dsp PRIVATE shaping.c sources.c blend.c decay.c edits.c envelope.c
  fine_delay.c minimum_phase.c octaves.c stretch.c)
