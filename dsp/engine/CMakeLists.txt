target_sources(binfold_dsp PRIVATE bank.c engine.c footprint.c lane.c switch.c)
