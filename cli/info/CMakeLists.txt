target_sources(binfold PRIVATE as_json.c as_text.c command.c memory.c scene.c)
if(TARGET binfold_picture)
  target_link_libraries(binfold PRIVATE binfold_picture)
endif()
