binfold_add_suite(cli_text SOURCES test_text.c LIBRARIES binfold_cli)
binfold_add_suite(cli_loudness SOURCES test_loudness.c LIBRARIES binfold_cli)

# The linker routes these calls through the suites, which make them go wrong.
binfold_add_suite(cli_compare SOURCES test_compare.c LIBRARIES binfold_cli)
target_link_options(test_cli_compare PRIVATE LINKER:--wrap=bf_engine_process)
binfold_add_suite(cli_target SOURCES test_target.c LIBRARIES binfold_cli)
target_link_options(test_cli_target PRIVATE LINKER:--wrap=access,--wrap=fsync)

binfold_add_pytest(cli_render test_render.py LABELS asan tsan)
binfold_add_pytest(cli_batch test_batch.py LABELS asan tsan)
binfold_add_pytest(cli_meaning test_meaning.py LABELS asan
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
binfold_add_pytest(cli_containers test_containers.py LABELS asan
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
binfold_add_pytest(cli_codecs test_codecs.py LABELS asan
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
binfold_add_pytest(cli_tags test_tags.py LABELS asan
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
binfold_add_pytest(cli_level test_level.py LABELS asan
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
binfold_add_pytest(cli_bad_input test_bad_input.py LABELS asan)
binfold_add_pytest(cli_reports test_reports.py LABELS asan
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
binfold_add_pytest(cli_tone test_tone.py)
binfold_add_pytest(cli_sound test_sound.py)
binfold_add_pytest(cli_filter_files test_filter_files.py)
binfold_add_pytest(cli_filter_text test_filter_text.py)
binfold_add_pytest(cli_series test_series.py)
binfold_add_pytest(cli_field test_field.py)
binfold_add_pytest(cli_nothing_lost test_nothing_lost.py)
binfold_add_pytest(cli_apo test_apo.py LABELS asan)
binfold_add_pytest(cli_camilla test_camilla.py LABELS asan)
binfold_add_pytest(cli_system test_system.py LABELS asan)
binfold_add_pytest(cli_brutefir test_brutefir.py LABELS asan)
