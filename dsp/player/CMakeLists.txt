target_sources(binfold_dsp PRIVATE builder.c gain.c meter.c player.c process.c swap.c voice.c)
