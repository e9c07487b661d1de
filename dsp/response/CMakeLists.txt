target_sources(binfold_dsp PRIVATE response.c)
