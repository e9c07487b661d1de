target_sources(binfold_dsp PRIVATE costs.c dimensions.c live.c offline.c plan.c runs.c)
