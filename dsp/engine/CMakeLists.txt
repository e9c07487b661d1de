target_sources(binfold_dsp PRIVATE engine.c lane.c)
