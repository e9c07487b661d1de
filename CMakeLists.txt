cmake_minimum_required(VERSION 3.22)
project(binfold VERSION 0.2.0 DESCRIPTION "Real-time convolution on the GPU and the CPU" LANGUAGES C)

option(BINFOLD_TESTS "Build the tests" OFF)
option(BINFOLD_BENCH "Build the benchmarks, which need the peers' libraries" OFF)
option(BINFOLD_LIBRARY_ONLY "Build only the library and its helpers, as pip does" OFF)
option(BINFOLD_STRICT "Compile with strict warnings as errors" OFF)
set(BINFOLD_SANITIZE "" CACHE STRING "Value for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(dsp/shape/table.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# The build tree is laid out like an installation, so programs find each other the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(BINFOLD_BUNDLE_DIR ${PROJECT_BINARY_DIR}/lv2/binfold.lv2)

add_subdirectory(dsp)
add_subdirectory(helpers)
add_subdirectory(library)
if(BINFOLD_LIBRARY_ONLY)
  return()
endif()
add_subdirectory(picture)
add_subdirectory(plugin)
add_subdirectory(cli)
add_subdirectory(packaging)

if(BINFOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BINFOLD_BENCH)
  add_subdirectory(bench)
elseif(BINFOLD_TESTS)
  add_subdirectory(bench EXCLUDE_FROM_ALL) # for clang-tidy
endif()
