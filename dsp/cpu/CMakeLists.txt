add_library(binfold_simd OBJECT simd/plain.c)
target_compile_options(binfold_simd PRIVATE ${BINFOLD_COMPACT})
if(BINFOLD_X86_64)
  target_sources(binfold_simd PRIVATE simd/sse2.c simd/avx2.c simd/avx512.c simd/zen5.c)
  set_source_files_properties(simd/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(simd/avx512.c simd/zen5.c PROPERTIES
    COMPILE_OPTIONS "-mavx512f;-mfma")
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_sources(binfold_simd PRIVATE simd/neon.c)
endif()

target_sources(binfold_dsp PRIVATE
  bell.c cells.c stage.c stage_setup.c cpu_executor.c gains.c kernels.c
  set.c stints.c twiddle_store.c twiddles.c workers.c
  $<TARGET_OBJECTS:binfold_simd>)
