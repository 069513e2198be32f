weft_add_component(WeftSupport Processor.cpp Suggestions.cpp)
