target_sources(binfold_dsp PRIVATE crossover.c dft.c direct.c energies.c headroom.c levels.c
  outputs.c rank.c resample.c response.c spectrum.c)

# These loops run on one thread, and would be most of the tests' time under ThreadSanitizer.
if(BINFOLD_SANITIZE STREQUAL thread)
  set_source_files_properties(dft.c direct.c TARGET_DIRECTORY binfold_dsp
    PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-O2")
endif()
