target_sources(binfold_dsp PRIVATE builder.c controls.c convolver.c effects.c filter.c level.c
  process.c render.c rounds.c shaped.c slots.c threads.c)
