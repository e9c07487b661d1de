target_sources(binfold_dsp PRIVATE arena.c clock.c descriptors.c flac_reader.c fork.c
  futex.c head.c memory.c number.c ogg.c planes.c program.c siblings.c sound_file.c status.c text.c
  thread.c user_file.c)

pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET GLOBAL sndfile)
pkg_check_modules(FLAC REQUIRED IMPORTED_TARGET GLOBAL flac)
target_link_libraries(binfold_dsp PUBLIC PkgConfig::SNDFILE PkgConfig::FLAC)
