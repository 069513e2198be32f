weft_add_tool(weft-run
  FilePlan.cpp
  FmaLimit.cpp
  Listing.cpp
  Progress.cpp
  Reports.cpp
  Step.cpp
  Timings.cpp
  weft-run.cpp
  LINK WeftToolsCommon)
