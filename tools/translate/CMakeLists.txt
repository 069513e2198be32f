weft_add_tool(weft-translate weft-translate.cpp LINK WeftToolsCommon)
