target_sources(binfold_dsp PRIVATE bands.c correction.c curve.c ears.c edits.c equalizer.c
  fine_delay.c minimum_phase.c parametric.c recursion.c room.c section.c taps.c tone.c)
