weft_add_component(WeftDriver EntryFlags.cpp Flags.cpp Tool.cpp LINK WeftSession)
set_source_files_properties(Tool.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_VERSION=\"${PROJECT_VERSION}\"")
