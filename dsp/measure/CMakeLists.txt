# Only `binfold measure` uses it.
add_library(binfold_measure STATIC
  audio.c deconvolver.c extent.c faults.c measure.c path.c programme.c sweep.c timing.c)
target_link_libraries(binfold_measure PUBLIC binfold_dsp)
