target_sources(binfold_dsp PRIVATE dft.c levels.c spectrum.c)
