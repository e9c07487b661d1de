target_sources(binfold_dsp PRIVATE runs.c)
