weft_add_tool(weft-run Step.cpp weft-run.cpp LINK WeftDriver)
