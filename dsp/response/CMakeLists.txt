pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET GLOBAL sndfile)
pkg_check_modules(SOXR REQUIRED IMPORTED_TARGET GLOBAL soxr)
target_link_libraries(binfold_dsp PUBLIC PkgConfig::SNDFILE PRIVATE PkgConfig::SOXR)

target_sources(binfold_dsp PRIVATE
  file.c layout.c load.c loader.c matrix.c mix.c names.c number.c onset.c recipes.c resample.c
  response.c sndfile.c sound.c source.c)
