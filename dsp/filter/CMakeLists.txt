target_sources(binfold_dsp PRIVATE dft.c direct.c levels.c response.c spectrum.c)
