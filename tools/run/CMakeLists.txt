weft_add_tool(weft-run
  Listing.cpp
  Progress.cpp
  Reports.cpp
  Step.cpp
  Timings.cpp
  weft-run.cpp
  LINK WeftToolsCommon)
