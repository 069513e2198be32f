weft_add_tool(weft-opt weft-opt.cpp LINK WeftTMTensorDialect WeftTransforms)
target_compile_definitions(weft-opt PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
# Plugins find Weft's dialects in the executable.
set_target_properties(weft-opt PROPERTIES ENABLE_EXPORTS ON DEFINE_SYMBOL "")
