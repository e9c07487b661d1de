target_sources(binfold_dsp PRIVATE backend.c reasons.c)
