target_sources(binfold_dsp PRIVATE bank.c engine.c lane.c switch.c)
