# The programs that scripts/bench runs. A build with tests but no benchmarks declares them too and
# builds none, so that clang-tidy can read them.
pkg_check_modules(LILV REQUIRED IMPORTED_TARGET lilv-0)

add_library(binfold_workload STATIC workload.c)
target_link_libraries(binfold_workload PUBLIC binfold_cli)

add_executable(bench-paced paced/main.c paced/plugin.c)
target_link_libraries(bench-paced PRIVATE binfold_workload PkgConfig::LILV)

add_executable(bench-moving moving/main.c paced/plugin.c)
target_link_libraries(bench-moving PRIVATE binfold_workload PkgConfig::LILV)

add_executable(bench-live-binfold live/main.c live/binfold.c)
target_link_libraries(bench-live-binfold PRIVATE binfold_workload)

if(BINFOLD_BENCH)
  enable_language(CXX)
  add_executable(bench-live-zita live/main.c live/zita.cc)
  target_link_libraries(bench-live-zita PRIVATE binfold_workload zita-convolver)

  pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)
  add_executable(bench-probe ${PROJECT_SOURCE_DIR}/tests/jack/probe.c)
  target_link_libraries(bench-probe PRIVATE PkgConfig::JACK Threads::Threads m)
endif()

foreach(part fft stage vkfft takeover)
  add_subdirectory(${part})
endforeach()
