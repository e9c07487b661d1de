target_sources(binfold_dsp PRIVATE arguments.c builder.c controls.c convolver.c effects.c filter.c
  from_taps.c level.c process.c render.c rounds.c shaped.c slots.c threads.c)
