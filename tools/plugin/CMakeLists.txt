weft_add_component(WeftPlugin MODULE Plugin.cpp LINK WeftTransforms)
target_compile_definitions(WeftPlugin PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
