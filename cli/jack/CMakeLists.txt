pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)

target_sources(binfold PRIVATE client.c commands.c console.c jack.c links.c session.c status.c watch.c)
target_link_libraries(binfold PRIVATE PkgConfig::JACK)
