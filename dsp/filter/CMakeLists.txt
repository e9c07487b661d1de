target_sources(binfold_dsp PRIVATE character.c dft.c direct.c energies.c headroom.c levels.c loudness.c
  resample.c response.c spectrum.c tap_store.c)
