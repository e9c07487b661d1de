# Every install rule, and the .deb. Programs find the helper from where they lie, so no path is
# compiled in and the prefix can be chosen, or changed, after the build.

set(BINFOLD_LV2_DIR "" CACHE STRING
  "Where the bundle is installed; by default PREFIX/lib/lv2, or ~/.lv2 for the prefix ~/.local")

if(TARGET binfold)
  install(TARGETS binfold DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()
# binfold-desktop finds its unit from where it lies, in the build tree too.
configure_file(desktop/binfold-desktop.service
  ${PROJECT_BINARY_DIR}/share/binfold/binfold-desktop.service COPYONLY)
cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH unit_dir)
cmake_path(APPEND unit_dir share/binfold)
if(TARGET binfold-desktop)
  install(TARGETS binfold-desktop DESTINATION ${CMAKE_INSTALL_BINDIR})
  install(FILES desktop/binfold-desktop.service DESTINATION ${unit_dir})
endif()

# Each parameter's entry in the manual, and its words for the completion.
foreach(symbol ${binfold_parameters})
  get_row(${symbol})
  string(APPEND PARAMETERS " ${row_OPTION}")
  if(row_SECTION)
    describe_option()
    set(tag ".B --${row_OPTION}")
    if(NOT value STREQUAL "")
      set(tag ".BI --${row_OPTION} \" ${value}\"")
    endif()
    string(REGEX MATCH "^." first "${help}")
    string(TOUPPER ${first} first)
    string(SUBSTRING "${help}" 1 -1 help)
    string(REPLACE - \\- entry ".TP\n${tag}\n${first}${help}.")
    string(STRIP "${MANUAL_${row_SECTION}}\n${entry}" MANUAL_${row_SECTION})
  endif()
  if(row_TOGGLE)
    set(row_NAMES on off)
  elseif(row_SPECIAL)
    list(GET row_SPECIAL 0 row_NAMES)
  endif()
  if(NOT row_NAMES STREQUAL "")
    list(JOIN row_NAMES " " words)
    string(APPEND COMPLETIONS "\n    --${row_OPTION}) echo ${words} ;;")
  endif()
endforeach()
configure_file(completion.bash.in completion.bash @ONLY)
configure_file(binfold.1.in binfold.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/binfold.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
foreach(command binfold binfold-desktop)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/completion.bash RENAME ${command}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

foreach(program binfold-opencl binfold-sofa)
  if(NOT TARGET ${program})
    continue()
  endif()
  # The command looks in these two places, beside its own folder, and in no others.
  cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH helper_dir)
  if(CMAKE_INSTALL_LIBEXECDIR MATCHES "(^|/)lib$")
    cmake_path(APPEND helper_dir lib/binfold)
  else()
    cmake_path(APPEND helper_dir libexec/binfold)
  endif()
  install(TARGETS ${program} DESTINATION ${helper_dir})
endforeach()

if(TARGET binfold_lv2)
  if(BINFOLD_LV2_DIR)
    set(bundle_dir ${BINFOLD_LV2_DIR}/binfold.lv2)
  else()
    # The prefix is known only when installing, so the script sets `lv2_dir` then.
    configure_file(lv2-dir.cmake.in lv2-dir.cmake @ONLY)
    install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/lv2-dir.cmake)
    set(bundle_dir "\${lv2_dir}/binfold.lv2")
  endif()
  install(DIRECTORY ${BINFOLD_BUNDLE_DIR}/ DESTINATION ${bundle_dir} FILES_MATCHING PATTERN *.ttl)
  foreach(target binfold_lv2 binfold_ui binfold-opencl binfold-sofa)
    if(TARGET ${target})
      install(TARGETS ${target} DESTINATION ${bundle_dir})
    endif()
  endforeach()
endif()

configure_file(uninstall.cmake ${PROJECT_BINARY_DIR}/uninstall.cmake COPYONLY)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The binfold authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "real-time convolver: LV2 plugin, JACK client, file renderer and library")
set(CPACK_PACKAGE_DESCRIPTION "\
binfold puts sound through impulse responses (reverbs, speaker cabinets,
room correction, crossovers and headphone filters) on the CPU, or on a GPU
through OpenCL. It reads sound, text and raw files and jconvolver configs,
and designs filters and rooms of its own.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/compress-manual.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_DEBIAN_PACKAGE_PROVIDES lv2-plugin)
# Without a driver everything runs on the CPU, and without a server only `binfold jack` fails.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "jackd | pipewire-jack, wireplumber")
include(CPack)
