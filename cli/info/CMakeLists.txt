target_sources(binfold PRIVATE command.c facts.c json.c text.c)
if(TARGET binfold_picture)
  target_link_libraries(binfold PRIVATE binfold_picture)
endif()
