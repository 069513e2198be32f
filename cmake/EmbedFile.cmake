# Writes a file's bytes as the elements of a C array.
#
#   cmake -DINPUT=... -DOUTPUT=... -P EmbedFile.cmake

file(READ ${INPUT} digits HEX)
string(REGEX REPLACE ".." "0x\\0,\n" elements "${digits}")
file(WRITE ${OUTPUT} "${elements}")
