weft_add_tool(weft-opt weft-opt.cpp LINK WeftIO WeftTransforms)
