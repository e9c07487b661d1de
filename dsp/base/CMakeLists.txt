target_sources(binfold_dsp PRIVATE clock.c futex.c memory.c status.c)
