pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

target_sources(binfold_cli PRIVATE
  container.c input.c output.c pass.c samples.c speakers.c spool.c target.c)
target_link_libraries(binfold_cli PUBLIC PkgConfig::SNDFILE)
if(SNDFILE_VERSION VERSION_GREATER_EQUAL 1.1)
  target_compile_definitions(binfold_cli PRIVATE BF_SNDFILE_HAS_MPEG)
endif()
