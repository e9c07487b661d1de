pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
add_executable(bench_fft fft.c)
target_link_libraries(bench_fft PRIVATE binfold_dsp PkgConfig::FFTW)
