target_sources(binfold_dsp PRIVATE arena.c clock.c descriptors.c forecast.c futex.c head.c memory.c
  number.c pages.c planes.c program.c reserve.c siblings.c status.c thread.c)
