# Prints the file LIST of skipped tests, if there is one, under CTest's summary.
if(EXISTS "${LIST}")
  file(READ "${LIST}" lines)
  message("\nSkipped, and why:\n${lines}")
endif()
