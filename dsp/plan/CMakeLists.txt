target_sources(binfold_dsp PRIVATE costs.c live.c offline.c plan.c runs.c shape.c)
