weft_add_component(WeftSupport Suggestions.cpp)
