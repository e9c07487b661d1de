target_sources(binfold_dsp PRIVATE decoder.c harmonics.c rig.c rotator.c scene.c track.c)
