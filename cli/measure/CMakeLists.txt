pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)
target_sources(binfold PRIVATE command.c files.c live.c ports.c report.c)
target_link_libraries(binfold PRIVATE binfold_measure binfold_plot PkgConfig::JACK)
