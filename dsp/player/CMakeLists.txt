target_sources(binfold_dsp PRIVATE deck.c gain.c meter.c player.c process.c swap.c voice.c)
