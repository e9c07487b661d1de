target_sources(binfold PRIVATE command.c facts.c json.c text.c)
target_link_libraries(binfold PRIVATE binfold_plot)
