add_library(binfold_properties STATIC properties.c)
target_link_libraries(binfold_properties PUBLIC binfold_testing)

binfold_add_suite(exact SOURCES test_exact.c LIBRARIES binfold_properties)
