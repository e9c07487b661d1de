target_sources(binfold_dsp PRIVATE number.c response.c)
