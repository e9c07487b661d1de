target_sources(binfold_dsp PRIVATE array.c cascade.c ceiling.c makeup.c delay.c gain.c live.c
  meter.c mixer.c offline.c player.c process.c profile.c swap.c sweep.c trims.c turner.c voice.c)
set_source_files_properties(cascade.c TARGET_DIRECTORY binfold_dsp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
