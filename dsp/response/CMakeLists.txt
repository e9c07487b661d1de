pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET GLOBAL sndfile)
pkg_check_modules(SOXR REQUIRED IMPORTED_TARGET GLOBAL soxr)
target_link_libraries(binfold_dsp PUBLIC PkgConfig::SNDFILE PRIVATE PkgConfig::SOXR)

target_sources(binfold_dsp PRIVATE
  response.c load.c loaded.c loader.c names.c number.c
  file.c source.c sound.c sndfile.c raw.c text.c preamble.c fields.c table.c
  config.c commands.c words.c library.c layout.c series.c
  matrix.c recipes.c mix.c resample.c onset.c)
