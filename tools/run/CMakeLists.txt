weft_add_tool(weft-run
  FilePlan.cpp
  FmaLimit.cpp
  Listing.cpp
  MemoryBudget.cpp
  OutOfCore.cpp
  Parts.cpp
  Progress.cpp
  Reports.cpp
  Step.cpp
  Timings.cpp
  TraceFile.cpp
  WindowedStep.cpp
  weft-run.cpp
  LINK WeftToolsCommon)
