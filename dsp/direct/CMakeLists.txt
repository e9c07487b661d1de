target_sources(binfold_dsp PRIVATE direct.c)
