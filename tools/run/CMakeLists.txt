weft_add_tool(weft-run Reports.cpp Step.cpp weft-run.cpp LINK WeftDriver)
