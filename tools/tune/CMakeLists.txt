weft_add_tool(weft-tune
  Explorer.cpp
  Footprint.cpp
  Record.cpp
  Referee.cpp
  Search.cpp
  Variants.cpp
  Workload.cpp
  weft-tune.cpp
  LINK WeftToolsCommon)
set_source_files_properties(weft-tune.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_VERSION=\"${PROJECT_VERSION}\"")
