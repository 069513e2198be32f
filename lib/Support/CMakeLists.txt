weft_add_component(WeftSupport
  LargeStack.cpp
  OutputFile.cpp
  Processor.cpp
  SourceFile.cpp
  Suggestions.cpp)
