weft_add_tool(weft-compile weft-compile.cpp LINK WeftLibrary WeftToolsCommon)
