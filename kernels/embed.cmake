# Joins the OpenCL sources into one C string.
#   cmake -DOUTPUT=file.c -DSOURCES=a.cl,b.cl -P embed.cmake
string(REPLACE "," ";" sources "${SOURCES}")
set(program "")
foreach(source IN LISTS sources)
  file(READ ${source} text)
  string(APPEND program "#line 1 \"${source}\"\n${text}")
endforeach()

# As bytes, because C11 promises string literals of only 4095 characters.
string(HEX "${program}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
file(WRITE ${OUTPUT} "const char bf_opencl_source[] = {\n${bytes}0};\n")
