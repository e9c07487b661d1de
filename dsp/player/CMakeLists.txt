target_sources(binfold_dsp PRIVATE builder.c gain.c meter.c mixer.c offline.c
  player.c process.c swap.c voice.c window.c)
