weft_add_component(WeftSupport
  Extensions.cpp
  LargeStack.cpp
  Mistakes.cpp
  OutputFile.cpp
  Processor.cpp
  SourceFile.cpp
  Suggestions.cpp)
