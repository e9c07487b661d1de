# libbinfold.so. Its soname changes only when a program that was built for the last one could break.
add_library(binfold_shared SHARED library.c $<TARGET_OBJECTS:binfold_dsp>)
target_link_libraries(binfold_shared PRIVATE binfold_dsp)
target_link_options(binfold_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic-functions
  # As for the plugin: no symbol is bound on the audio thread, and a load may outlast its convolver.
  LINKER:-z,now LINKER:-z,nodelete)
set_target_properties(binfold_shared PROPERTIES
  OUTPUT_NAME binfold SOVERSION 1 VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The Python package loads the library that lies beside its files. With python/ of the build on
# PYTHONPATH, it runs from the sources.
file(GLOB python_files CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/python/binfold/*.py ${PROJECT_SOURCE_DIR}/python/binfold/py.typed)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/binfold)
foreach(path ${python_files} ${PROJECT_BINARY_DIR}/lib/libbinfold.so.1)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/python/binfold/${name} SYMBOLIC)
endforeach()

# What a wheel holds beside the Python files.
install(FILES $<TARGET_FILE:binfold_shared> RENAME libbinfold.so.1 DESTINATION .
  COMPONENT wheel EXCLUDE_FROM_ALL)
foreach(helper binfold-opencl binfold-sofa)
  if(TARGET ${helper})
    install(TARGETS ${helper} DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL)
  endif()
endforeach()

# The prefix is known only when installing, and it decides where the library goes. So the files
# that say where the header lies from there are made for both choices.
set(lib_dirs ${CMAKE_INSTALL_LIBDIR} lib/${CMAKE_LIBRARY_ARCHITECTURE})
foreach(lib_dir ${lib_dirs})
  cmake_path(ABSOLUTE_PATH lib_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full)
  file(RELATIVE_PATH to_headers ${full} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(binfold.pc.in for/${lib_dir}/binfold.pc @ONLY)
  configure_file(binfold-config.cmake.in for/${lib_dir}/binfold-config.cmake @ONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(binfold-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(folders.cmake.in folders.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/folders.cmake)

set(made "${CMAKE_CURRENT_BINARY_DIR}/for/\${lib_dir}")
install(TARGETS binfold_shared DESTINATION "\${lib_dir}")
install(FILES ${made}/binfold.pc DESTINATION "\${lib_dir}/pkgconfig")
install(FILES ${made}/binfold-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/binfold-config-version.cmake
  DESTINATION "\${lib_dir}/cmake/binfold")
install(FILES ${PROJECT_SOURCE_DIR}/include/binfold.h ${PROJECT_BINARY_DIR}/include/binfold_params.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${python_files} DESTINATION "\${python_dir}/binfold")
install(CODE [[link_python_to_library()]])

if(BINFOLD_TESTS)
  # For clang-tidy and the strict warnings. The tests build them from the installed files.
  add_library(binfold_examples OBJECT examples/live.c examples/reverb.c)
endif()
