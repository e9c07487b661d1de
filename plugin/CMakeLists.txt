add_subdirectory(picture)
add_subdirectory(editor)
