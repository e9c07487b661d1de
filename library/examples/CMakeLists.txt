cmake_minimum_required(VERSION 3.22)
project(binfold-examples C)

find_package(binfold REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)

add_executable(reverb reverb.c)
target_link_libraries(reverb binfold::binfold PkgConfig::SNDFILE)

add_executable(live live.c)
target_link_libraries(live binfold::binfold PkgConfig::JACK m)
