pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(EBUR128 REQUIRED IMPORTED_TARGET libebur128)
pkg_check_modules(OGG_CODECS REQUIRED IMPORTED_TARGET libopusenc vorbisenc vorbis ogg)

target_sources(binfold_cli PRIVATE
  channel_map.c container.c core_audio.c flac.c id3.c input.c loudness.c ogg_writer.c output.c
  pass.c samples.c spool.c tag_reader.c tags.c target.c)
target_link_libraries(binfold_cli
  PUBLIC PkgConfig::SNDFILE PkgConfig::EBUR128 PkgConfig::OGG_CODECS)
if(SNDFILE_VERSION VERSION_GREATER_EQUAL 1.1)
  target_compile_definitions(binfold_cli PRIVATE BF_SNDFILE_HAS_MPEG)
endif()
