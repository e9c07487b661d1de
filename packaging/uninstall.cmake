# Removes what the last `cmake --install` of this build tree put in place. Our own folders go too,
# once they are empty: hosts complain of a bundle that has no manifest.

set(manifest "${CMAKE_CURRENT_LIST_DIR}/install_manifest.txt")
if(NOT EXISTS "${manifest}")
  message(FATAL_ERROR "Nothing has been installed from ${CMAKE_CURRENT_LIST_DIR}")
endif()

file(STRINGS "${manifest}" paths ENCODING UTF-8)
foreach(path IN LISTS paths)
  set(path "$ENV{DESTDIR}${path}")
  message(STATUS "Removing: ${path}")
  execute_process(COMMAND rm -f -- "${path}" COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET path PARENT_PATH folder)
  if(path MATCHES "/binfold/__init__\\.py$")
    file(REMOVE_RECURSE "${folder}/__pycache__")
  endif()
  while(folder MATCHES "/binfold(\\.lv2|/docs|/docs/images|/examples)?$")
    execute_process(COMMAND rmdir -- "${folder}" ERROR_QUIET)
    cmake_path(GET folder PARENT_PATH folder)
  endwhile()
endforeach()
