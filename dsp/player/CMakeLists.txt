target_sources(binfold_dsp PRIVATE array.c cascade.c ceiling.c makeup.c delay.c gain.c live.c
  meter.c mixer.c offline.c player.c process.c profile.c resting.c swap.c sweep.c trims.c turner.c
  voice.c)
set_source_files_properties(cascade.c resting.c TARGET_DIRECTORY binfold_dsp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
if(BINFOLD_X86_64)
  target_sources(binfold_dsp PRIVATE resting_avx512.c)
  set_source_files_properties(resting_avx512.c TARGET_DIRECTORY binfold_dsp
                              PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-mavx512f;-mfma")
endif()
