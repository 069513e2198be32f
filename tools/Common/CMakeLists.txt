weft_add_component(WeftToolsCommon
  Bindings.cpp
  CompileProgress.cpp
  EntryFlags.cpp
  Externs.cpp
  Flags.cpp
  Process.cpp
  ScheduleText.cpp
  StatusLine.cpp
  Tool.cpp
  LINK WeftSession)
set_source_files_properties(Tool.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_VERSION=\"${PROJECT_VERSION}\"")
target_include_directories(WeftToolsCommon PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tools>)
